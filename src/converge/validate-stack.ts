import { UNKNOWN } from "../schema/values.ts";
import { check, configOf, type Resolve } from "./config.ts";
import type { DeclaredObject } from "./declaration.ts";
import { objectKeyOf } from "./finder.ts";
import { Named } from "./handles.ts";
import { NO_CHANGE, type ObjectResult, Refusal, withError } from "./result.ts";

function unknownIfReadable({ references }: DeclaredObject): Resolve {
  return (reference) => {
    if (reference instanceof Named) return UNKNOWN;
    const spec = references.get(reference.owner)?.definition.fields[reference.field]?.spec;
    if (spec && !spec.sensitive) return UNKNOWN;
    throw new Refusal(`The ${reference.owner.kind} has no ${reference.field} that every run can read.`);
  };
}

/** The declarations that are wrong whatever the cloud holds. */
export function validateStack(objects: readonly DeclaredObject[]): Map<DeclaredObject, ObjectResult> {
  const positions = new Map<unknown, number>(objects.map(({ handle }, position) => [handle, position]));
  const symbolic: Resolve = (to) =>
    JSON.stringify(to instanceof Named ? [to.kind, to.name] : [positions.get(to.owner), to.field, to.index]);
  const declarations = new Map<string, DeclaredObject>();
  const refused = new Map<DeclaredObject, ObjectResult>();
  for (const declared of objects) {
    try {
      if (declared.problems.length > 0) throw new Refusal(declared.problems.join("\n"));
      check(declared, configOf(declared, unknownIfReadable(declared)));
      refuseDuplicate(declarations, objectKeyOf(declared.definition, configOf(declared, symbolic)), declared);
    } catch (error) {
      refused.set(declared, withError(declared, NO_CHANGE, error));
    }
  }
  return refused;
}

/** Notes the declaration of a key, and throws if the key already has one. */
export function refuseDuplicate<Key>(declarations: Map<Key, DeclaredObject>, key: Key, declared: DeclaredObject): void {
  const other = declarations.get(key);
  if (other) throw new Refusal(`It is the same object as ${other.handle.label}, which is declared too.`);
  declarations.set(key, declared);
}
