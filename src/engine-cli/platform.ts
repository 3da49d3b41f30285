// What differs between systems.
import { homedir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";

export const IS_WINDOWS = process.platform === "win32";

const GO_NAMES: Readonly<Record<string, string>> = { win32: "windows", x64: "amd64", ia32: "386" };

/** This machine as the engines name it, such as `linux_amd64`. */
export const PLATFORM = [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join("_");

/** The name of a program's file. */
export const programFile = (name: string): string => (IS_WINDOWS ? name.replace(/(\.exe)?$/i, ".exe") : name);

/** The name of the program at a path, whatever the system. */
export const programName = (path: string): string => basename(path).replace(/\.exe$/i, "");

/** Whether a command names a file, and is not looked up on PATH. */
export const isPath = (command: string): boolean => (IS_WINDOWS ? /[\\/]/ : /\//).test(command);

/** Windows ignores case in the names of variables, and writes PATH as `Path`. A copy of `process.env` would not. */
export function capitalizeVariables(): void {
  const isRead = /^(PATH$|APPDATA$|OS_|TF_(?!VAR_|CLI_ARGS_|TOKEN_)|TG_)/i;
  for (const [name, value] of IS_WINDOWS ? Object.entries(process.env) : []) {
    if (!isRead.test(name)) continue;
    delete process.env[name];
    process.env[name.toUpperCase()] = value;
  }
}

/** The provider looks for Node on PATH, where ours may not be. */
export const pathWithNode = (env: NodeJS.ProcessEnv): string =>
  [env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter);

/** Where we keep what can be made or fetched again. */
export const cacheFolder = (env: NodeJS.ProcessEnv): string =>
  resolve(env.XDG_CACHE_HOME || (IS_WINDOWS && env.LOCALAPPDATA) || join(homedir(), ".cache"), "stackwright");
