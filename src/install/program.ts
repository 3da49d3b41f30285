import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { unzipSync } from "fflate";
import { PROVIDER_FOLDER } from "../engine-cli/package.ts";
import { EXECUTABLE } from "./layout.ts";

/** The provider's executable: this package's own, or the one that `from` names or, as a zip, holds. */
export function readProgram(from = join(PROVIDER_FOLDER, EXECUTABLE)): Uint8Array {
  if (!statSync(from, { throwIfNoEntry: false })?.isFile()) throw new Error(`There is no file ${from}.`);
  const bytes = readFileSync(from);
  if (bytes.toString("latin1", 0, 2) !== "PK") return bytes;
  let programs: Uint8Array[];
  try {
    programs = Object.values(unzipSync(bytes, { filter: ({ name }) => basename(name).startsWith(EXECUTABLE) }));
  } catch (cause) {
    throw new Error(`${from} is a damaged zip file.`, { cause });
  }
  if (!programs[0] || programs[1]) throw new Error(`${from} must hold one file whose name starts with ${EXECUTABLE}.`);
  return programs[0];
}
