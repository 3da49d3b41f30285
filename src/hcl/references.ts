// Finds what expressions refer to by name. It evaluates nothing, so it does not follow a value through a variable.
import { isName } from "./identifier.ts";
import { Scanner } from "./scanner.ts";

/** Each chain of names in HCL's own syntax, without its indexes: `a.b[0].c` and `a.b.*.c` give `a.b.c`. */
export function referencesIn(path: string, text: string): string[] {
  const chains: string[][] = [];
  /** The chain that each open square bracket has interrupted. */
  const outer: (string[] | undefined)[] = [];
  let chain: string[] | undefined;
  let previous = "";
  const take = (token: string): void => {
    if (token === "\n") return;
    if (token === "[") outer.push(chain);
    if (token === "]") chain = outer.pop();
    else if (previous === ".") {
      if (isName(token)) chain?.push(token);
    } else if (isName(token)) {
      chain = [token];
      chains.push(chain);
    } else if (token !== ".") chain = undefined;
    previous = token;
  };
  for (const scanner = new Scanner(path, text, "hcl2", take); !scanner.at(""); ) scanner.next();
  return chains.filter((names) => names.length > 1).map((names) => names.join("."));
}

/** In JSON these arguments hold bare expressions. Every other string is a template. */
const BARE = ["actions", "replace_triggered_by"];
const END = "END_OF_JSON_STRING";

/** The same for a value in HCL's JSON syntax. */
export function referencesInJson(path: string, value: unknown, key = ""): string[] {
  if (Array.isArray(value)) return value.flatMap((element) => referencesInJson(path, element, key));
  if (typeof value === "object") {
    const members = Object.entries(value ?? {}).filter(([name]) => name !== "//");
    return members.flatMap(([name, member]) => referencesInJson(path, member, name));
  }
  if (typeof value !== "string") return [];
  const isTemplate = /[$%]\{/.test(value);
  if (!isTemplate && !BARE.includes(key)) return [];
  try {
    return referencesIn(path, isTemplate ? `<<${END}\n${value}\n${END}\n` : value);
  } catch {
    // Some strings, such as a description, are plain text that need not be a valid template.
    return [];
  }
}
