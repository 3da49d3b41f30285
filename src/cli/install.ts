import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { contextFor } from "../engine-cli/choose-engine.ts";
import { PIN_FILE } from "../engine-cli/configuration-files.ts";
import { install } from "../install/install.ts";
import { readRecord } from "../install/record.ts";
import type { ReleaseOptions } from "../install/release.ts";
import { uninstall } from "../install/uninstall.ts";
import { confirm, printable } from "./terminal.ts";

export interface InstallOptions extends ReleaseOptions {
  engine?: string;
  from?: string;
}

export interface UninstallOptions {
  engine?: string;
  yes?: boolean;
}

const print = (...lines: string[]): void => console.log(printable(lines.join("\n")));

function table(changed: Map<string, string>): string[] {
  const width = Math.max(...[...changed.keys()].map((path) => path.length));
  return ["Changed:", ...[...changed].map(([path, what]) => `  ${path.padEnd(width)}  ${what}`), ""];
}

export async function runInstall({ engine, from, ...options }: InstallOptions): Promise<void> {
  const context = contextFor(process.cwd(), engine, process.env);
  const {
    changed,
    version,
    release,
    earlierRelease = release,
    ready,
    engine: asked,
  } = await install(context, from, options);
  // The usual .gitignore of a Terraform project hides every override file.
  const isIgnored = spawnSync("git", ["check-ignore", "--quiet", PIN_FILE]).status === 0;
  print(
    ...(changed.size > 0 ? table(changed) : ["Nothing needed changing."]),
    `Checked with ${asked}: this folder's OpenStack provider is Stackwright ${release}, as version ${version}.`,
    ...(earlierRelease === release
      ? []
      : [`It was pinned to ${earlierRelease}. Commit the change, and your teammates need ${release} too.`]),
    ...(isIgnored ? [`Git ignores ${PIN_FILE}, which must be committed. Run: git add --force ${PIN_FILE}`] : []),
    "Run init from inside this folder: under -chdir, the engine does not find Stackwright.",
    `Next: ${basename(context.engine)} ${ready ? "plan" : "init"}`,
  );
}

function refreshAdvice(engine: string, workspaces: string[]): string[] {
  if (workspaces.length === 0) return [];
  const named = workspaces.filter(Boolean).join(", ");
  return [
    `Then run ${engine} apply -refresh-only${named && ` in each of these workspaces: ${named}`}.`,
    `The state has resource identities, which upstream lacks, and ${engine} show fails until that refresh removes them.`,
  ];
}

/** Returns the exit status. */
export async function runUninstall({ engine, yes }: UninstallOptions): Promise<number> {
  const context = contextFor(process.cwd(), engine, process.env);
  const record = readRecord(context.root);
  const { problems: incompatibilities, toRefresh } = record
    ? await (await import("../install/incompatibilities.ts")).findIncompatibilities(context)
    : { problems: [], toRefresh: [] };
  if (incompatibilities.length > 0) {
    print(
      "Before you go back to upstream:",
      ...incompatibilities.map((each) => `  ${each.replaceAll("\n", "\n    ")}`),
      "",
    );
    if (!yes && !(process.stdin.isTTY && (await confirm("Uninstall anyway?")))) {
      console.error("Nothing was changed. Settle these first, or run again with --yes.");
      return 1;
    }
  }
  const changed = await uninstall(context, record);
  const name = basename(context.engine);
  if (changed.size === 0) print("Stackwright is not installed in this folder.");
  else
    print(
      ...table(changed),
      `Next: ${name} init, then ${name} plan. Read that plan before you apply it.`,
      ...refreshAdvice(name, toRefresh),
    );
  return 0;
}
