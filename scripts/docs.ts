// Writes the reference pages. `npm run docs -- port router` touches only those of types whose names hold such a word.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { compatibilityPage } from "./docs/compatibility.ts";
import { ROOT, pages as reference, stalePages } from "./docs/pages.ts";
import { writeAtomically } from "./write-atomically.ts";

const pages = [...reference, compatibilityPage];
const words = process.argv.slice(2);
const isChosen = ({ type }: { type: string }): boolean =>
  words.length === 0 || words.some((word) => type.includes(word));

function fail(message: string): void {
  console.error(message);
  process.exitCode = 1;
}

const stale = stalePages().filter(isChosen);
for (const word of words) {
  if (![...pages, ...stale].some(({ type }) => type.includes(word))) fail(`No type's name contains "${word}".`);
}
for (const { path } of stale) {
  rmSync(join(ROOT, path));
  console.log(`Removed ${path}`);
}
for (const page of pages.filter(isChosen)) {
  try {
    await writeAtomically(join(ROOT, page.path), page.render());
  } catch (error) {
    fail(`${page.path}: ${(error as Error).message}`);
  }
}
