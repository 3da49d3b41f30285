import type { Name } from "../schema/inferred.ts";
import type { Draft } from "../schema/operations.ts";
import type { Fields } from "../schema/spec.ts";

/**
 * For a reference that `waitsUntilKnown`. An unknown id may turn out the same, but if the plan makes an object of the
 * type that it refers to, it probably is that object's.
 */
export function replaceWithNew<F extends Fields>(draft: Draft<F>, name: Name<F>, type: string): void {
  if (draft.prior && draft.changed(name) && draft.planCreates(type)) draft.replace(name);
}
