import { readFileSync, statSync } from "node:fs";
import { MAX_FILE_MIB } from "../hcl/limits.ts";

/** Windows PowerShell writes UTF-16 by default. The engines refuse it too. */
export const isUtf16 = (bytes: Buffer): boolean => ["fffe", "feff"].includes(bytes.toString("hex", 0, 2));

/** Reads a file that users write. One past the limit is refused unread. */
export function readBytes(path: string): Buffer {
  const stats = statSync(path);
  if (stats.isDirectory()) throw new Error(`${path} is a folder, not a file.`);
  if (stats.size > MAX_FILE_MIB * 2 ** 20) throw new Error(`${path} is larger than the limit of ${MAX_FILE_MIB} MiB.`);
  const bytes = readFileSync(path);
  if (isUtf16(bytes)) throw new Error(`${path} is UTF-16. Save it as UTF-8.`);
  return bytes;
}

/** The text has no byte order mark. */
export const readText = (path: string): string => new TextDecoder().decode(readBytes(path));
