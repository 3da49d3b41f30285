// Which arguments of a state differ from the cloud.
import { elementsOf, membersOf, sameMeaning } from "../schema/meaning.ts";
import { type Fields, nestedFields, type Spec } from "../schema/spec.ts";
import { isZero, type Values } from "../schema/values.ts";

/**
 * A value that the cloud may pick counts only once the state has one. Another resource of the same apply often sets it
 * later, as a server does the device of its port, and the state hears of that only at its next refresh.
 */
function differs(spec: Spec, stored: unknown, actual: unknown): boolean {
  if (spec.mode === "computed" || spec.providerOnly || sameMeaning(spec, stored, actual)) return false;
  if (spec.mode === "auto" && isZero(stored) && stored !== false) return false;
  const [members, before, after] = [nestedFields(spec), elementsOf(stored), elementsOf(actual)];
  if (!members || spec.shape.kind !== "list" || before.length !== after.length) return true;
  return before.some((block, index) => driftedArguments(members, membersOf(block), membersOf(after[index])).length > 0);
}

/** Names only, since a value may be secret. */
export function driftedArguments(fields: Fields, stored: Values, actual: Values): string[] {
  return Object.entries(fields).flatMap(([name, { spec }]) => (differs(spec, stored[name], actual[name]) ? name : []));
}
