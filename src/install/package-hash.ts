import { createHash } from "node:crypto";

const sha256 = (content: string | Uint8Array, encoding: "hex" | "base64"): string =>
  createHash("sha256").update(content).digest(encoding);

/** The lock file's `h1` checksum, which covers a package's file names and contents. */
export function packageHash(files: Readonly<Record<string, string | Uint8Array>>): string {
  const sorted = Object.entries(files).sort(([a], [b]) => (a < b ? -1 : 1));
  return `h1:${sha256(sorted.map(([name, content]) => `${sha256(content, "hex")}  ${name}\n`).join(""), "base64")}`;
}
