// Tells in which arguments a server differs from its declaration so that only a new one can match it.
import type { Stored } from "../lifecycle/run.ts";
import type { Values } from "../schema/values.ts";
import { type Comparison, fieldChange } from "./compare.ts";
import type { DeclaredObject } from "./declaration.ts";
import type { Fingerprints } from "./fingerprint.ts";
import type { FieldChange } from "./report.ts";
import type { ExistingObject } from "./result.ts";

const NOT_SHOWN = "(another value)";

export interface Outdated {
  readonly changes: FieldChange[];
  /** The hidden arguments that the fingerprint let be compared. */
  readonly checked: string[];
}

export async function outdatedIn(
  fingerprints: Fingerprints,
  declared: DeclaredObject,
  config: Values,
  { existing, stored, comparison }: { existing: ExistingObject; stored: Stored; comparison: Comparison },
): Promise<Outdated> {
  const differences = await fingerprints.differences(declared, config, existing.row);
  for (const name of declared.kind.replaceable?.shownInputs(stored) ?? []) differences.delete(name);
  const { immutable } = comparison;
  const hidden = [...differences].flatMap(([name, differs]) => (differs && !immutable.includes(name) ? name : []));
  return {
    changes: [
      ...immutable.map((name) => fieldChange(declared, name, stored.state[name], config[name])),
      ...hidden.map((name) => fieldChange(declared, name, NOT_SHOWN, config[name])),
    ],
    checked: [...differences.keys()],
  };
}

/** The arguments that the server can take as it is. */
export function withoutOutdated(
  { kind }: DeclaredObject,
  config: Values,
  outdated: readonly FieldChange[] = [],
): Values {
  const names = outdated.flatMap(({ field }) => [field, kind.replaceable?.alternatives[field] ?? field]);
  return { ...config, ...Object.fromEntries(names.map((name) => [name, null])) };
}
