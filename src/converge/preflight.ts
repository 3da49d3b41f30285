// Refuses a run that would stop halfway: one that does not fit a quota, or names what does not exist.
import { askedValues } from "../lifecycle/demands.ts";
import { type LabelledChange, preflight } from "../lifecycle/preflight.ts";
import type { DeclaredObject } from "./declaration.ts";
import type { PlanContext } from "./plan-object.ts";

const REMEDY = "To try regardless, run with --no-preflight.";

/** The reason for each object that must be refused. */
export async function refusalsOf({ results, reader }: PlanContext): Promise<Map<DeclaredObject, string>> {
  const planned = [...results].filter(([, { status }]) => status === "planned");
  const changes = planned.flatMap(([{ definition }, { action, change, stored, roll }], index): LabelledChange[] => {
    if (!change && action !== "delete") return [];
    const after = change && askedValues(change.planned, change.config);
    const isReplacement = roll?.deletes === true;
    // A stack prunes after its other writes.
    const release = action === "delete" ? "last" : isReplacement ? "first" : "alongside";
    const before = action === "create" ? undefined : stored?.state;
    return [{ label: String(index), account: reader, definition, before, after, isReplacement, release }];
  });
  if (!changes.some(({ after }) => after)) return new Map();
  const ids = new Set([...results.values()].flatMap(({ existing }) => existing?.id ?? []));
  const types = new Set([...results.keys()].map(({ definition }) => definition.type));
  const { quotas, obstacles } = await preflight(changes, { ids, types });
  const reasons = [
    ...quotas.flatMap(({ takers, shortfall, service }) =>
      shortfall
        ? { label: String(Math.max(...takers.map(Number))), message: `This run ${shortfall} in ${service}.` }
        : [],
    ),
    ...obstacles,
  ];
  const refusals = new Map<DeclaredObject, string>();
  for (const { label, message } of reasons) {
    const [declared] = planned[Number(label)] ?? [];
    if (declared) refusals.set(declared, `${message}\n${refusals.get(declared) ?? REMEDY}`);
  }
  return refusals;
}
