import { createReadStream } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { CloudError, errorCode } from "../errors.ts";

/** The environment variables and the working directory in which settings are looked for. */
export interface UserEnvironment {
  env: NodeJS.ProcessEnv;
  cwd: string;
}

const MAX_FILE_BYTES = 2 * 1024 * 1024;

export function home({ env }: UserEnvironment): string {
  return env.HOME ?? env.USERPROFILE ?? homedir();
}

export function userPath(path: string, where: UserEnvironment): string {
  return resolve(where.cwd, /^~[/\\]/.test(path) ? join(home(where), path.slice(2)) : path);
}

/** The text of a file, or `undefined` if it is missing or closed to us. */
export async function readText(path: string): Promise<string | undefined> {
  let bytes: Buffer;
  try {
    bytes = await buffer(createReadStream(path, { end: MAX_FILE_BYTES }));
  } catch (error) {
    const code = errorCode(error);
    if (code === "ENOENT" || code === "ENOTDIR" || code === "EACCES" || code === "ENAMETOOLONG") return undefined;
    throw new CloudError(`Cannot read ${path} (${code}).`);
  }
  if (bytes.length > MAX_FILE_BYTES) throw new CloudError(`${path} is larger than the limit of 2 MiB.`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new CloudError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  }
}
