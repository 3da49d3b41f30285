import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readHcl } from "../hcl/read.ts";
import { readBytes, readText } from "./text-files.ts";

export const LOCK_FILE = ".terraform.lock.hcl";

/** The text for an edit, with any byte order mark, so that writing it back gives the same bytes. `null` is no file. */
export function readLockFile(root: string): string | null {
  const path = join(root, LOCK_FILE);
  if (!existsSync(path)) return null;
  const bytes = readBytes(path);
  if (!isUtf8(bytes)) throw new Error(`${path} is not valid UTF-8, so an edit would damage it. Save it as UTF-8.`);
  return bytes.toString();
}

export interface LockEntry {
  readonly address: string;
  readonly version: string | undefined;
  readonly constraints: string | undefined;
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

export function entriesIn(lock: string): LockEntry[] {
  return readHcl(LOCK_FILE, lock)
    .blocks.filter((block) => block.type === "provider")
    .map(({ labels, arguments: values, start, end }) => {
      const [version, constraints] = ["version", "constraints"].map((name) => values.get(name)?.toString());
      return { address: labels[0] ?? "", version, constraints, text: lock.slice(start, end), start, end };
    });
}

export function lockedProviders(root: string): LockEntry[] {
  const path = join(root, LOCK_FILE);
  return existsSync(path) ? entriesIn(readText(path)) : [];
}
