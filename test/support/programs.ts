// The engine and the provider under test. Both are prepared at first use, so tests that need neither stay fast.
import { existsSync, mkdtempSync, renameSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { inject } from "vitest";
import { findEngine } from "../../src/engine-cli/find-engine.ts";

let engine: Promise<string> | undefined;
let provider: Promise<string> | undefined;

async function prepareProvider(): Promise<string> {
  const shared = join(inject("runFolder"), "provider");
  if (existsSync(shared)) return shared;
  const own = mkdtempSync(`${shared}-`);
  const other = process.env.STACKWRIGHT_TEST_PROVIDER;
  if (other) symlinkSync(resolve(other), join(own, "terraform-provider-openstack"));
  else await (await import("../../scripts/build-provider.ts")).buildProvider(own);
  // Several workers may build at once. The rename is atomic, and all their builds are the same.
  try {
    renameSync(own, shared);
  } catch (error) {
    if (!existsSync(shared)) throw error;
  }
  return shared;
}

/** The `tofu` or `terraform` executable. */
export function enginePath(): Promise<string> {
  engine ??= Promise.resolve(process.env.STACKWRIGHT_TEST_ENGINE || findEngine());
  return engine;
}

/** A folder that holds the provider, for `dev_overrides`. */
export function providerFolder(): Promise<string> {
  provider ??= prepareProvider();
  return provider;
}

/** Whether the engine launches the executable, as it does for users. */
export function launchesProvider(): boolean {
  return Boolean(inject("realCloud") || process.env.STACKWRIGHT_TEST_PROVIDER || process.env.STACKWRIGHT_TEST_LAUNCH);
}
