import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { readText } from "../engine-cli/text-files.ts";
import { RECORD } from "./layout.ts";
import { RELEASE } from "./release.ts";

const HASH = v.pipe(v.string(), v.startsWith("h1:"));

const SHAPE = v.object({
  /** The release that the folder is pinned to. 0.1.0 recorded none. */
  release: v.optional(v.pipe(v.string(), v.regex(RELEASE))),
  /** The version and checksum under which the launcher is locked. */
  version: v.pipe(v.string(), v.regex(/^\d[\w.+-]*$/)),
  hash: HASH,
  /** By platform, the checksums of the launchers for Windows, once `install` has run there. */
  windowsHashes: v.optional(v.record(v.string(), HASH)),
  /** The mirror's folders that were there before, empty. */
  emptyFolders: v.array(v.string()),
  /** The lock file as it was before, if there was one. */
  lockFile: v.nullable(v.string()),
});

/** What `uninstall` needs. It holds nothing about the machine, so that it can be committed. */
export type InstallRecord = v.InferOutput<typeof SHAPE>;

/** The checksums that mark an entry of the lock file as ours. */
export const hashesOf = ({ hash, windowsHashes = {} }: Pick<InstallRecord, "hash" | "windowsHashes">): string[] =>
  [hash, ...Object.values(windowsHashes)].sort();

export function readRecord(root: string): InstallRecord | undefined {
  const path = join(root, RECORD);
  if (!existsSync(path)) return undefined;
  try {
    return v.parse(SHAPE, JSON.parse(readText(path)));
  } catch {
    throw new Error(`${RECORD} is damaged. Restore it from version control.`);
  }
}
