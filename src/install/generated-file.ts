// A file that `install` writes among the user's own. Only its heading proves that it is ours to change or remove.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../engine-cli/text-files.ts";
import type { Changes } from "./changes.ts";

export interface GeneratedFile {
  name: string;
  heading: string;
}

/** Git may have changed its line endings. */
export function readGenerated(root: string, { name }: GeneratedFile): string | undefined {
  const path = join(root, name);
  return existsSync(path) ? readText(path).replaceAll("\r\n", "\n") : undefined;
}

export function placeGenerated(changes: Changes, root: string, file: GeneratedFile, text: string): boolean {
  const present = readGenerated(root, file);
  if (present?.includes(file.heading) === false) throw new Error(`${file.name} is not Stackwright's file. Rename it.`);
  return present !== text && changes.write(join(root, file.name), text);
}

export function removeGenerated(changes: Changes, root: string, file: GeneratedFile): boolean {
  return readGenerated(root, file)?.includes(file.heading) === true && changes.remove(join(root, file.name));
}
