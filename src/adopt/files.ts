import { lstat, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CloudError, errorCode } from "../cloud/errors.ts";

/** A symbolic link counts as a file, even if its target is missing. */
async function exists(path: string): Promise<boolean> {
  try {
    await lstat(path);
    return true;
  } catch (error) {
    if (errorCode(error) === "ENOENT") return false;
    throw errorCode(error) === "ENOTDIR"
      ? new CloudError(`Cannot write ${path}: a file is in its folder's place.`)
      : error;
  }
}

/** Writes none of the files if one of them exists. */
export async function writeNewFiles(folder: string, files: ReadonlyMap<string, string>): Promise<void> {
  const taken: string[] = [];
  for (const name of files.keys()) if (await exists(join(folder, name))) taken.push(name);
  if (taken.length > 0) {
    throw new CloudError(`${folder} already has ${taken.join(", ")}. Nothing was written. Choose another folder.`);
  }
  await mkdir(folder, { recursive: true });
  for (const [name, text] of files) await writeFile(join(folder, name), text, { flag: "wx" });
}
