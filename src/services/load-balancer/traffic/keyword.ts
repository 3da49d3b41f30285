import { type Field, string } from "../../../schema/field.ts";

/** One of some words, in any case. Octavia takes only upper case. */
export function keyword(doc: string, ...choices: string[]): Field<string, "required"> {
  return string(doc)
    .sentAs((text) => text.toUpperCase())
    .oneOf(...choices)
    .required();
}
