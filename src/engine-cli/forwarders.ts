// Small programs that only run another command. On Windows the engines and Terragrunt can start nothing but an `.exe`.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { link, mkdir, rename, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { compileWithBun } from "./bun.ts";
import { VERSION } from "./package.ts";
import { cacheFolder, IS_WINDOWS } from "./platform.ts";
import { shellQuote } from "./shell.ts";
import { withTemporaryFolder } from "./temporary-folder.ts";

/** By a program's name, the command that it runs. The program's own arguments are added to it. */
export type Commands = Readonly<Record<string, readonly string[]>>;

export const COMMANDS_FILE = "commands.json";

/** Where a program that has no `commands.json` beside it finds one, relative to the folder in which it runs. */
const INSTALLED_COMMANDS = `terraform.d/stackwright/provider/${COMMANDS_FILE}`;

export const NOT_INSTALLED = "This folder uses Stackwright, which is not installed here yet. Run: stackwright install";

/** Ctrl-C reaches every program of a console, so this one only has to outlast it. A change alters users' lock files. */
const WINDOWS_SOURCE = `
const { existsSync, readFileSync } = require("node:fs");
const { dirname, join, parse } = require("node:path");
function fail(message) {
  console.log(message);
  process.exit(1);
}
const file = [join(dirname(process.execPath), "${COMMANDS_FILE}"), "${INSTALLED_COMMANDS}"].find(existsSync);
if (!file) fail("${NOT_INSTALLED}");
const [program, ...args] = JSON.parse(readFileSync(file, "utf8"))[parse(process.execPath).name.toLowerCase()];
for (const signal of ["SIGINT", "SIGBREAK"]) process.on(signal, () => {});
require("node:child_process")
  .spawn(program, [...args, ...process.argv.slice(2)], { stdio: "inherit" })
  .on("error", () => fail("Stackwright cannot start " + program + "."))
  .on("exit", (status) => process.exit(status ?? 1));
`;

function windowsRuntime(): string {
  const name = `@oven/bun-windows-${process.arch === "arm64" ? "aarch64" : "x64"}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/bun.exe`);
  } catch (cause) {
    throw new Error(`On Windows this needs ${name}. Install Stackwright again without --omit=optional.`, { cause });
  }
}

/** Fills a folder of the cache once. Windows scans each new executable, and cannot delete one that is running. */
async function cached(name: string, env: NodeJS.ProcessEnv, fill: (draft: string) => Promise<void>): Promise<string> {
  const parent = join(cacheFolder(env), `forwarders-${VERSION}`);
  const folder = join(parent, name);
  if (existsSync(folder)) return folder;
  await mkdir(parent, { recursive: true });
  await withTemporaryFolder(async (draft) => {
    await fill(draft);
    await rename(draft, folder).catch((error: Error) => {
      if (!existsSync(folder)) throw error; // otherwise another run was first
    });
  }, parent);
  return folder;
}

/** The path of the one executable that serves under every name. */
export async function windowsForwarder(env: NodeJS.ProcessEnv): Promise<string> {
  const compile = async (draft: string): Promise<void> =>
    writeFile(join(draft, "forwarder.exe"), await compileWithBun(windowsRuntime(), WINDOWS_SOURCE));
  return join(await cached("program", env, compile), "forwarder.exe");
}

function writeExecutables(commands: Commands, env: NodeJS.ProcessEnv): Promise<string> {
  const entries = Object.entries(commands).map(([name, command]) => [name.toLowerCase(), command] as const);
  const text = JSON.stringify(Object.fromEntries(entries));
  return cached(createHash("sha256").update(text).digest("hex").slice(0, 16), env, async (draft) => {
    await writeFile(join(draft, COMMANDS_FILE), text);
    for (const name of new Map(entries).keys()) await link(await windowsForwarder(env), join(draft, `${name}.exe`));
  });
}

/** Returns the folder that holds the programs, which may be inside `scratch`. */
export async function writeForwarders(scratch: string, commands: Commands, env: NodeJS.ProcessEnv): Promise<string> {
  if (IS_WINDOWS) return writeExecutables(commands, env);
  const folder = join(scratch, "bin");
  await mkdir(folder);
  for (const [name, command] of Object.entries(commands))
    await writeFile(join(folder, name), `#!/bin/sh\nexec ${command.map(shellQuote).join(" ")} "$@"\n`, { mode: 0o700 });
  return folder;
}
