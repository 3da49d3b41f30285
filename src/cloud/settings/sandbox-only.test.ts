import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import type { ProviderArguments } from "./arguments.ts";
import { resolveSettings } from "./settings.ts";

const SANDBOX = "http://127.0.0.1:4000";
const OTHER = "http://127.0.0.1:4001";
const cwd = mkdtempSync(join(tmpdir(), "sandbox-only-"));
writeFileSync(join(cwd, "clouds.yaml"), `clouds: { prod: { auth: { auth_url: "${OTHER}" } } }`);
afterAll(() => rmSync(cwd, { recursive: true }));

const env = { HOME: cwd, STACKWRIGHT_SANDBOX_URL: SANDBOX, OS_AUTH_URL: `${SANDBOX}/identity/v3` };
const resolve = (args: ProviderArguments, more = {}) =>
  resolveSettings(args, { env: { ...env, ...more }, cwd }, () => {});

test("the sandbox's own URL is allowed", async () => {
  expect((await resolve({})).credentials.authUrl.value).toBe(env.OS_AUTH_URL);
});

test.each([
  ["argument auth_url", { auth_url: OTHER }, {}],
  ["clouds.prod.auth.auth_url", { cloud: "prod" }, {}],
  ["clouds.yaml, line 1", { cloud: "prod", clouds_file: "clouds.yaml" }, {}],
  ["override for network", { endpoint_overrides: { network: OTHER } }, {}],
  ["OS_AUTH_URL", {}, { OS_AUTH_URL: OTHER }],
])("another server is refused: %s", async (source, args, variables) => {
  await expect(resolve(args, variables)).rejects.toThrow(new RegExp(`only the sandbox .*${source}.* names ${OTHER}`));
});
