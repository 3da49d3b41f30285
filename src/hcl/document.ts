// What a configuration file is made of. Names are checked here, so only values and labels can carry users' text.
import { isName } from "./identifier.ts";
import { quoted } from "./text.ts";

/** An expression that is written unquoted. It is a class, so that no value read from the cloud can pass for one. */
export class Reference {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }
}

export type Expression =
  string | number | boolean | null | Reference | readonly Expression[] | { readonly [key: string]: Expression };

export type Item =
  | { kind: "attribute"; name: string; value: Expression }
  | { kind: "block"; type: string; labels: readonly string[]; body: Body }
  | { kind: "comment"; text: string }
  | { kind: "blank" };

export type Body = readonly Item[];

function checked(name: string): string {
  if (!isName(name)) throw new Error(`${JSON.stringify(name)} is not a valid name in HCL`);
  return name;
}

/** `reference("var", "size")` is `var.size`, and so is `reference("var.size")`. */
export function reference(...steps: string[]): Reference {
  return new Reference(steps.join(".").split(".").map(checked).join("."));
}

/** HCL that is written as it stands, on one line or several. Never give it users' text. */
export const verbatim = (source: string): Reference => new Reference(source);

/** An argument's name, then names, a list's indexes and a map's keys. */
export type Path = readonly [string, ...(string | number | { readonly key: string })[]];

/** Such as `block_device[0].uuid` or `metadata["a key"]`. */
export function pathReference([first, ...steps]: Path): Reference {
  const spelt = steps.map((step) =>
    typeof step === "string" ? `.${checked(step)}` : `[${typeof step === "number" ? step : quoted(step.key)}]`,
  );
  return new Reference(checked(first) + spelt.join(""));
}

export function attribute(name: string, value: Expression): Item {
  return { kind: "attribute", name: checked(name), value };
}

export function block(type: string, labels: readonly string[], body: Body): Item {
  return { kind: "block", type: checked(type), labels, body };
}

export function comment(text: string): Item {
  return { kind: "comment", text };
}

/** Blocks get blank lines around them anyway. Repeated ones, and those at either end of a body, are dropped. */
export const blankLine: Item = { kind: "blank" };
