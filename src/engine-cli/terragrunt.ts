// Where Terragrunt runs the engine for a unit.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

const CACHE = ".terragrunt-cache";

export const isUnit = (folder: string): boolean =>
  ["terragrunt.hcl", "terragrunt.hcl.json"].some((name) => existsSync(join(folder, name)));

/** Whether the folder is the copy that Terragrunt has made of a unit, and may throw away. */
export const isInCache = (folder: string): boolean => folder.split(/[\\/]/).includes(CACHE);

/** Terragrunt copies the unit's own files beside its source, so a working folder is one that is a unit too. */
function unitsBelow(folder: string): string[] {
  if (isUnit(folder)) return [folder];
  const inner = readdirSync(folder, { withFileTypes: true }).filter(
    (each) => each.isDirectory() && each.name[0] !== ".",
  );
  return inner.flatMap(({ name }) => unitsBelow(join(folder, name)));
}

/** One for each source that the unit has had since its cache was last removed. */
export const workingFolders = (unit: string): string[] =>
  existsSync(join(unit, CACHE)) ? unitsBelow(join(unit, CACHE)) : [];
