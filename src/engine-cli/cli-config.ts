import { isRecord } from "../schema/values.ts";
import { parseJsonFile } from "./text-files.ts";
import type { ConfigFile } from "./user-config.ts";

/** A comment, a heredoc, a string, a word or a brace: enough of HCL to find where blocks start and end. */
const TOKEN = /#.*|\/\/.*|\/\*[\s\S]*?\*\/|<<-?(\w+)\r?\n[\s\S]*?^\s*\1\r?$|"(?:[^"\\\n]|\\.)*"?|[\w.-]+|[{}]/gm;

/** Quotes a string. A bare `$` could start an interpolation, inside which HCL reads no escapes. */
const quote = (text: string): string => JSON.stringify(text).replaceAll("$", "\\u0024");

function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  return typeof value === "string" ? quote(value) : String(value);
}

function toHcl(body: object): string {
  const item = ([name, value]: [string, unknown]): string => {
    if (value === null) return "";
    if (isRecord(value)) return `${quote(name)} {\n${toHcl(value)}}\n`;
    if (Array.isArray(value) && value.some(isRecord)) return value.map((block) => item([name, block])).join("");
    return `${quote(name)} = ${literal(value)}\n`;
  };
  return Object.entries(body).map(item).join("");
}

function asHcl({ path, text }: ConfigFile): string {
  return text.trimStart().startsWith("{") ? toHcl(parseJsonFile(path, text) as object) : `${text}\n`;
}

/**
 * Finds the place for our overrides in a `provider_installation` block: after the user's own, since the last one
 * wins, and before the installation methods, as engines demand.
 */
function placeForOverrides(path: string, hcl: string): number | undefined {
  const blocks: string[] = [];
  let name = "";
  let place: number | undefined;
  for (const { 0: token, index } of hcl.matchAll(TOKEN)) {
    if (token === "{") {
      if (blocks.push(name) === 1 && name === "provider_installation") place = index + 1;
    } else if (token === "}") {
      if (blocks.length === 0) throw new Error(`${path} has a "}" that closes nothing.`);
      if (blocks.length === 2 && blocks.join() === "provider_installation,dev_overrides") place = index + 1;
      blocks.pop();
    } else if (!/^[#/]/.test(token)) {
      name = token.replaceAll('"', "");
    }
  }
  if (blocks.length > 0) throw new Error(`${path} has a "{" that is never closed.`);
  return place;
}

/** The words and strings of a CLI configuration file, without its comments. */
export function wordsIn(file: ConfigFile): string[] {
  const tokens = [...asHcl(file).matchAll(TOKEN)].map(([token]) => token);
  return tokens.filter((token) => !/^[#/]/.test(token)).map((token) => token.replaceAll('"', ""));
}

/** Joins the user's CLI configuration files into one that also maps provider addresses to folders. */
export function withDevOverrides(files: ConfigFile[], overrides: Record<string, string>): string {
  const ours = `\n${toHcl({ dev_overrides: overrides })}`;
  let placed = false;
  const parts = files.map((file) => {
    const hcl = asHcl(file);
    const place = placeForOverrides(file.path, hcl);
    if (place === undefined) return hcl;
    placed = true;
    return hcl.slice(0, place) + ours + hcl.slice(place).replace(/^\s*,/, "");
  });
  return parts.join("") + (placed ? "" : `provider_installation {${ours}direct {}\n}\n`);
}
