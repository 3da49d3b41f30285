import { UNKNOWN } from "../schema/values.ts";
import { check, configOf, type Resolve } from "./config.ts";
import type { Declared } from "./declaration.ts";
import { identityOf } from "./finder.ts";
import { type Finding, NOTHING, Refusal, withError } from "./finding.ts";
import { Named } from "./handles.ts";

function unknownIfReadable({ references }: Declared): Resolve {
  return (reference) => {
    if (reference instanceof Named) return UNKNOWN;
    const spec = references.get(reference.owner)?.definition.fields[reference.field]?.spec;
    if (spec && !spec.sensitive) return UNKNOWN;
    throw new Refusal(`A ${reference.owner.kind} has no ${reference.field} that every run can read.`);
  };
}

/** The declarations that are wrong whatever the cloud holds. */
export function validateStack(objects: readonly Declared[]): Map<Declared, Finding> {
  const positions = new Map<unknown, number>(objects.map(({ handle }, position) => [handle, position]));
  const symbolic: Resolve = (to) =>
    JSON.stringify(to instanceof Named ? [to.kind, to.name] : [positions.get(to.owner), to.field, to.index]);
  const owners = new Map<string, Declared>();
  const refused = new Map<Declared, Finding>();
  for (const declared of objects) {
    try {
      if (declared.problems.length > 0) throw new Refusal(declared.problems.join("\n"));
      check(declared, configOf(declared, unknownIfReadable(declared)));
      claim(owners, identityOf(declared.definition, configOf(declared, symbolic)), declared);
    } catch (error) {
      refused.set(declared, withError(declared, NOTHING, error));
    }
  }
  return refused;
}

export function claim<Key>(owners: Map<Key, Declared>, key: Key, declared: Declared): void {
  const other = owners.get(key);
  if (other) throw new Refusal(`It is the same object as ${other.handle.label}, which is declared too.`);
  owners.set(key, declared);
}
