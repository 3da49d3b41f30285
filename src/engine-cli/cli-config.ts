import { readHclJson } from "../hcl/read-json.ts";
import { Scanner } from "../hcl/scanner.ts";
import { writeHcl1 } from "../hcl/write-hcl1.ts";
import type { ConfigFile } from "./user-config.ts";

/** The engines tell JSON by its first character, whatever the file's name. */
function asHcl({ path, text }: ConfigFile): string {
  return text.trimStart().startsWith("{") ? writeHcl1(readHclJson(path, text) as object) : `${text}\n`;
}

/**
 * Finds the place for our overrides in a `provider_installation` block: after the user's own, since the last one
 * wins, and before the installation methods, as engines demand.
 */
function placeForOverrides(path: string, hcl: string): number | undefined {
  const blocks: string[] = [];
  let name = "";
  let place: number | undefined;
  for (const scanner = new Scanner(path, hcl, "hcl1"); !scanner.at(""); scanner.next()) {
    const { token, text, end } = scanner;
    if (token === "{") {
      if (blocks.push(name) === 1 && name === "provider_installation") place = end;
    } else if (token === "}") {
      if (blocks.length === 0) throw new Error(`${path} has a "}" that closes nothing.`);
      if (blocks.length === 2 && blocks.join() === "provider_installation,dev_overrides") place = end;
      blocks.pop();
    } else {
      name = text ?? name;
    }
  }
  if (blocks.length > 0) throw new Error(`${path} has a "{" that is never closed.`);
  return place;
}

/** The words and strings of a CLI configuration file, without its comments. */
export function wordsIn(file: ConfigFile): string[] {
  const words: string[] = [];
  for (const scanner = new Scanner(file.path, asHcl(file), "hcl1"); !scanner.at(""); scanner.next()) {
    if (scanner.text !== undefined) words.push(scanner.text);
  }
  return words;
}

/** Joins the user's CLI configuration files into one that also maps provider addresses to folders. */
export function withDevOverrides(files: ConfigFile[], overrides: Record<string, string>): string {
  const ours = `\n${writeHcl1({ dev_overrides: overrides })}`;
  let placed = false;
  const parts = files.map((file) => {
    const hcl = asHcl(file);
    const place = placeForOverrides(file.path, hcl);
    if (place === undefined) return hcl;
    placed = true;
    return hcl.slice(0, place) + ours + hcl.slice(place).replace(/^\s*,/, "");
  });
  const added = placed ? "" : writeHcl1({ provider_installation: { dev_overrides: overrides, direct: {} } });
  return parts.join("") + added;
}
