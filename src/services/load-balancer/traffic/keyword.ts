import { type Field, string } from "../../../schema/field.ts";
import type { AnyCase } from "../../../schema/inferred.ts";

/** One of some words, in any case. Octavia takes only upper case. */
export function keyword<const C extends string>(doc: string, ...choices: C[]): Field<string, "required", AnyCase<C>> {
  return string(doc)
    .sentAs((text) => text.toUpperCase())
    .oneOfAnyCase(...choices)
    .required();
}
