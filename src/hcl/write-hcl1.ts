// The CLI configuration is HCL 1, where any name may be quoted and strings have other escapes.
import { type Body, type Expression, type Item, verbatim } from "./document.ts";
import { quotedInHcl1 } from "./text.ts";
import { writeHcl } from "./write.ts";

const isObject = (value: unknown): value is object => typeof value === "object" && !!value && !Array.isArray(value);

function expressionOf(value: unknown): Expression {
  if (Array.isArray(value)) return value.map(expressionOf);
  return verbatim(typeof value === "string" ? quotedInHcl1(value) : String(value));
}

function itemsOf(key: string, value: unknown): Item[] {
  if (value === null) return [];
  if (isObject(value)) return [{ kind: "block", type: quotedInHcl1(key), labels: [], body: bodyOf(value) }];
  if (Array.isArray(value) && value.some(isObject)) return value.flatMap((each) => itemsOf(key, each));
  return [{ kind: "attribute", name: quotedInHcl1(key), value: expressionOf(value) }];
}

const bodyOf = (settings: object): Body => Object.entries(settings).flatMap(([key, value]) => itemsOf(key, value));

/** Writes settings that have the shape of the JSON syntax: an object is a block, and an array of objects is several. */
export const writeHcl1 = (settings: object): string => writeHcl(bodyOf(settings));
