// The Bun runtimes that the executables are made of, which Bun's makers publish on npm.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { PLATFORM } from "../../src/engine-cli/platform.ts";
import { ROOT } from "../build-on-demand.ts";

/** The same as the npm package uses on Windows. */
const BUN_VERSION = manifest.optionalDependencies["@oven/bun-windows-x64"];

/** By our name for each target, Bun's. */
export const TARGETS: Readonly<Record<string, string>> = {
  linux_amd64: "linux-x64",
  linux_arm64: "linux-aarch64",
  linux_amd64_musl: "linux-x64-musl",
  linux_arm64_musl: "linux-aarch64-musl",
  darwin_amd64: "darwin-x64",
  darwin_arm64: "darwin-aarch64",
  windows_amd64: "windows-x64",
  windows_arm64: "windows-aarch64",
};

/** The path of a target's runtime, which is downloaded at first use. */
export function runtimeFor(target = PLATFORM): string {
  const name = `@oven/bun-${TARGETS[target]}`;
  const prefix = join(ROOT, "node_modules", ".cache", `bun-${BUN_VERSION}-${target}`);
  // npm writes this file last.
  if (!existsSync(join(prefix, "node_modules", ".package-lock.json"))) {
    // `--force` lets npm install another system's package.
    const args = ["install", "--prefix", prefix, "--force", "--ignore-scripts", "--no-audit", `${name}@${BUN_VERSION}`];
    execFileSync(process.execPath, [String(process.env.npm_execpath), ...args], { stdio: "pipe" });
  }
  return join(prefix, "node_modules", name, "bin", target.startsWith("windows") ? "bun.exe" : "bun");
}

/** Bun's packages hold no licence text. */
export const BUN_NOTICE = `This executable contains the Bun runtime ${BUN_VERSION}, which is under the MIT licence.
Bun links JavaScriptCore, which is under the LGPL 2, and further libraries. Their licences, their source, and the way
to link Bun with another JavaScriptCore are in https://github.com/oven-sh/bun/blob/bun-v${BUN_VERSION}/LICENSE.md
`;
