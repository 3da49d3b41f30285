import { readFileSync } from "node:fs";
import { parseJson } from "../cloud/json.ts";

/** Without a byte order mark. */
export const readText = (path: string): string => new TextDecoder().decode(readFileSync(path));

/** The error names the file and quotes none of it. */
export function parseJsonFile(path: string, text: string): unknown {
  const value = parseJson(text);
  if (value === undefined) throw new Error(`${path} is not valid JSON.`);
  return value;
}
