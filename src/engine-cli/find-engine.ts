import { accessSync, constants, existsSync, statSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { delimiter, dirname, join, resolve } from "node:path";
import { installFromConda, installFromRelease, OPENTOFU_VERSION } from "./install-opentofu.ts";
import { cacheFolder, IS_WINDOWS, programFile } from "./platform.ts";
import { withTemporaryFolder } from "./temporary-folder.ts";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function firstOnPath(names: string[], env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => resolve(folder, programFile(name)))).find(isProgram);
}

/** Returns the path of `tofu` or `terraform` on PATH. With neither, it installs OpenTofu into the user's cache, once. */
export async function findEngine(env: NodeJS.ProcessEnv = process.env, releases?: string): Promise<string> {
  const onPath = firstOnPath(["tofu", "terraform"], env);
  if (onPath) return onPath;

  const cached = join(cacheFolder(env), `opentofu-${OPENTOFU_VERSION}`, programFile("tofu"));
  if (existsSync(cached)) return cached;

  process.stderr.write(`Neither tofu nor terraform is on PATH. Installing OpenTofu as ${cached}\n`);
  // conda-forge has no OpenTofu for Windows.
  const conda = !IS_WINDOWS && firstOnPath(["micromamba", "conda"], env);
  await mkdir(dirname(cached), { recursive: true });
  try {
    await withTemporaryFolder(async (folder) => {
      const program = await (conda ? installFromConda(conda, folder) : installFromRelease(folder, releases));
      await rename(program, cached); // atomic, so an interrupted install is never taken for a finished one
    }, dirname(cached));
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message.trim() : String(cause);
    throw new Error(`Could not install OpenTofu: ${reason}\nPut tofu or terraform on PATH and try again.`, { cause });
  }
  return cached;
}
