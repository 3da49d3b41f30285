import * as v from "valibot";
import { mapOf } from "./collection.ts";

export { anyObject, mapOf } from "./collection.ts";

/** Services leave out, or null, what a policy or a missing extension hides. */
export const maybeText = v.nullish(v.string());
export const maybeNumber = v.nullish(v.number());
export const maybeFlag = v.nullish(v.boolean());
export const texts = v.array(v.string());
export const textMap = mapOf(v.string());

/** A row with an id and these keys. Other keys pass through, for plain fields to pick up. */
export function row<Entries extends v.ObjectEntries>(
  entries: Entries,
): v.LooseObjectSchema<{ id: v.StringSchema<undefined> } & Entries, undefined> {
  return v.looseObject({ id: v.string(), ...entries });
}
