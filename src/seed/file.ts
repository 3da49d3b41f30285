// Reads and writes the YAML of a seed file.
import { stringify } from "yaml";
import { readText } from "../cloud/settings/files.ts";
import { parseYaml } from "../cloud/settings/yaml-file.ts";
import type { SandboxOptions } from "../sandbox/index.ts";
import { checkSeed } from "./mistakes.ts";
import type { SeedContents } from "./shape.ts";

const MOST_MISTAKES = 10;

export async function readSeedFile(path: string): Promise<Pick<SandboxOptions, "seed" | "regions">> {
  const text = await readText(path);
  if (text === undefined) throw new Error(`Cannot read the seed file ${path}.`);
  const root = await parseYaml(path, text, { uniqueKeys: true });
  // A failed `stackwright seed > FILE` leaves an empty file.
  if (root.value === null) throw new Error(`The seed file ${path} is empty. Write {} for the default seed.`);
  const { contents, mistakes } = checkSeed(root.value);
  if (mistakes.length > 0) {
    const lines = mistakes.slice(0, MOST_MISTAKES).map(({ path: at, message }) => `${root.sourceOf(at)}: ${message}`);
    if (mistakes.length > MOST_MISTAKES) lines.push(`and ${mistakes.length - MOST_MISTAKES} more`);
    throw new Error(["The seed file cannot be used:", ...lines].join("\n  "));
  }
  const { regions, ...seed } = contents;
  return { seed, regions };
}

/** Writes a file that loads again. What a seed cannot hold, such as an image without a name, is left out and named. */
export async function formatSeed(contents: SeedContents): Promise<{ text: string; omitted: string[] }> {
  const text = stringify(contents, { lineWidth: 0, aliasDuplicateObjects: false });
  const [mistake] = checkSeed((await parseYaml("the seed", text)).value).mistakes;
  if (!mistake) return { text, omitted: [] };
  const [section = "", index] = mistake.path;
  const { [section]: items, ...others }: Record<string, unknown> = contents;
  const isItem = Array.isArray(items) && typeof index === "number";
  const rest = await formatSeed(isItem ? { ...contents, [section]: items.toSpliced(index, 1) } : others);
  const what = isItem ? `${JSON.stringify(items[index].name ?? items[index])} of ${section}` : section;
  return {
    text: rest.text,
    omitted: [`Left out ${what}. ${mistake.path.at(-1)}: ${mistake.message}`, ...rest.omitted],
  };
}
