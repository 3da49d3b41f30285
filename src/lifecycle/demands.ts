// What one planned change takes from a project's quotas, and what it frees.
import type { Cloud } from "../cloud/cloud.ts";
import { ApiError, CloudError } from "../cloud/errors.ts";
import { groupBy } from "../group-by.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { sameMeaning } from "../schema/meaning.ts";
import type { PlanFacts, Usage, UsageOp, Use } from "../schema/usage.ts";
import { isRecord, isUnknown, mapValues, type Value, type Values } from "../schema/values.ts";
import { presentAll } from "./present.ts";

export interface PlannedChange {
  readonly definition: ResourceDefinition;
  readonly before?: Values | undefined;
  /** See `askedValues`. */
  readonly after?: Values | undefined;
  /** With both of the above: the object is deleted and made anew. */
  readonly isReplacement?: boolean;
}

export interface Demands {
  readonly takes: readonly Use[];
  readonly frees: readonly Use[];
  /** Why a part could not be counted. */
  readonly unjudged: readonly string[];
}

function askedValue(planned: Value, configured: Value | undefined): Value {
  if (isUnknown(planned)) return configured ?? null;
  if (isUnknown(configured)) return planned;
  if (Array.isArray(planned))
    return planned.map((each, index) => askedValue(each, Array.isArray(configured) ? configured[index] : undefined));
  return isRecord(planned) ? askedValues(planned, isRecord(configured) ? configured : {}) : planned;
}

/** The planned values, in which what the cloud will choose is unset. Only what the configuration gives stays unknown. */
export function askedValues(planned: Values, config: Values): Values {
  return mapValues(planned, (value, name) => askedValue(value, config[name]));
}

export function isChanged({ definition, before = {}, after = {} }: PlannedChange, name: string): boolean {
  const spec = definition.fields[name]?.spec;
  return spec !== undefined && !sameMeaning(spec, before[name], after[name]);
}

/** The error's own words may quote a value from the plan, which may be secret. */
export const readFailure = (error: CloudError): string =>
  error instanceof ApiError ? `the cloud answered ${error.status}` : "the cloud did not tell";

async function counted(usages: readonly Usage[], op: UsageOp): Promise<(Use | string)[]> {
  const countOne = async (usage: Usage): Promise<readonly (Use | string)[]> => {
    try {
      return await usage.count(op);
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      return [`what it uses could not be looked up: ${readFailure(error)}`];
    }
  };
  return (await Promise.all(usages.map(countOne))).flat();
}

const usesIn = (found: readonly (Use | string)[]): Use[] => found.filter((each) => typeof each !== "string");
const sum = (uses: readonly Use[]): number => uses.reduce((total, { amount }) => total + amount, 0);
const keyOf = ({ quota, parent }: Use): string => `${quota.source.service} ${quota.key} ${parent}`;

/** An update takes or frees only the difference. */
function difference(before: readonly Use[], after: readonly Use[]): Pick<Demands, "takes" | "frees"> {
  const [had, wants] = [groupBy(before, keyOf), groupBy(after, keyOf)];
  const [takes, frees]: [Use[], Use[]] = [[], []];
  for (const key of new Set([...had.keys(), ...wants.keys()])) {
    const [old, next] = [had.get(key) ?? [], wants.get(key) ?? []];
    const use = { ...(next[0] ?? (old[0] as Use)), id: undefined };
    const [growth, reason] = [sum(next) - sum(old), [...next, ...old].find(({ doubt }) => doubt)?.doubt?.reason];
    if (use.quota.isPerObject) takes.push(...next);
    else if (reason) takes.push({ ...use, amount: 0, peak: 0, doubt: { reason, most: Infinity } });
    else {
      takes.push({ ...use, amount: Math.max(growth, 0), peak: Math.max((next[0]?.peak ?? 0) - sum(old), 0) });
      frees.push({ ...use, amount: Math.max(-growth, 0) });
    }
  }
  return { takes, frees };
}

export async function demandsOf(change: PlannedChange, cloud: Cloud, facts: PlanFacts): Promise<Demands> {
  const { definition, isReplacement } = change;
  const [before, after] = [change.before, change.after].map((values) => values && presentAll(definition, values));
  const isUpdate = before && after && !isReplacement;
  const usages = (definition.usage ?? []).filter(
    ({ dependsOn = [] }) => !isUpdate || dependsOn.some((name) => isChanged(change, name)),
  );
  const [had, wants] = await Promise.all([
    before ? counted(usages, { ...facts, cloud, values: before, event: isUpdate ? "update" : "delete" }) : [],
    after
      ? counted(usages, {
          ...facts,
          cloud,
          values: after,
          ...(isUpdate ? { event: "update", prior: before } : { event: "create" }),
        })
      : [],
  ]);
  const unjudged = [...new Set([...had, ...wants].filter((each) => typeof each === "string"))];
  // Half of an update would look like growth.
  if (isUpdate && unjudged.length > 0) return { takes: [], frees: [], unjudged };
  const { takes, frees } = isUpdate
    ? difference(usesIn(had), usesIn(wants))
    : { takes: usesIn(wants), frees: usesIn(had) };
  return {
    takes: takes.filter(({ amount, peak, doubt }) => amount !== 0 || peak || doubt),
    frees: frees.filter(({ amount, quota }) => amount > 0 && !quota.isPerObject),
    unjudged,
  };
}
