// Judges a whole plan before its first write: whether it fits the quotas, and whether what it names exists.

import pLimit from "p-limit";
import type { Account } from "../cloud/account.ts";
import type { Cloud } from "../cloud/cloud.ts";
import { CloudError, NoMatchError } from "../cloud/errors.ts";
import { groupBy } from "../group-by.ts";
import type { PlanFacts } from "../schema/usage.ts";
import { isUnknown, textOf } from "../schema/values.ts";
import { lookUp, PlannedChanges } from "./check.ts";
import { demandsOf, isChanged, type PlannedChange, readFailure } from "./demands.ts";
import { presentAll } from "./present.ts";
import { projectOf, type QuotaSum, QuotaTally, type Release, type Standing } from "./quota-tally.ts";

const READ_TIMEOUT_MS = 60_000;
const READS_AT_ONCE = 16;

export interface LabelledChange extends PlannedChange {
  readonly label: string;
  /** It must refuse writes. */
  readonly account: Account;
  readonly release: Release;
}

/** What the configuration holds, changed or not. */
interface Surroundings {
  readonly ids: ReadonlySet<string>;
  readonly types: ReadonlySet<string>;
}

interface Obstacle {
  readonly label: string;
  readonly argument: string;
  /** It may quote the argument's value. */
  readonly message: string;
}

export interface Judgement {
  readonly quotas: Standing[];
  readonly obstacles: Obstacle[];
  readonly unjudged: { readonly label?: string; readonly reason: string }[];
}

export function cloudOf({ account, before, after }: LabelledChange): Cloud {
  const region = (after ?? before)?.region;
  return account.begin(textOf(region), READ_TIMEOUT_MS);
}

function factsOf(changes: readonly PlannedChange[], { ids, types }: Surroundings): PlanFacts {
  const creates = changes.filter(({ before, after, isReplacement }) => after && (!before || isReplacement));
  const byType = groupBy(creates, ({ definition }) => definition.type);
  return {
    manages: (id) => ids.has(id),
    lacks: (prefix) => ![...types].some((type) => type.startsWith(prefix)),
    createsOne: (type) => byType.get(type)?.length === 1,
  };
}

type Findings = Omit<Judgement, "quotas">;

async function checkNames(change: LabelledChange, toCome: PlannedChanges): Promise<Findings> {
  const { definition, before, after, isReplacement, label } = change;
  const needs = (after && definition.prerequisites?.(presentAll(definition, after))) ?? [];
  const findings: Findings = { obstacles: [], unjudged: [] };
  for (const need of needs) {
    const { argument } = need;
    if ((before && !isReplacement && !isChanged(change, argument)) || toCome.provides(need)) continue;
    const problem = await lookUp(definition, cloudOf(change), need);
    if (problem instanceof NoMatchError) findings.obstacles.push({ label, argument, message: problem.message });
    else if (problem) findings.unjudged.push({ label, reason: `${argument} was not checked: ${readFailure(problem)}` });
  }
  return findings;
}

export async function preflight(changes: readonly LabelledChange[], surroundings: Surroundings): Promise<Judgement> {
  const [facts, tally, toCome] = [factsOf(changes, surroundings), new QuotaTally(), new PlannedChanges()];
  for (const { definition, before, after } of changes) if (after) toCome.note(definition.type, after, !before);
  const sums = new Map<QuotaSum, LabelledChange>();

  const judge = async (change: LabelledChange): Promise<Findings> => {
    const { definition, before, after, label } = change;
    const because = (reason: string): Findings["unjudged"][number] => ({ label, reason });
    if (isUnknown(after?.region)) return { obstacles: [], unjudged: [because("its region is not known yet")] };
    const cloud = cloudOf(change);
    const limits = after && definition.setsLimits?.(presentAll(definition, after));
    if (limits) await tally.noteLimits(cloud, limits);
    const [names, demands] = await Promise.all([checkNames(change, toCome), demandsOf(change, cloud, facts)]);
    const project = await projectOf(cloud, after ?? before ?? {});
    if (project) {
      for (const sum of await tally.add(label, cloud, project, demands, change.release)) sums.set(sum, change);
    } else if (demands.takes.length > 0) names.unjudged.push(because("its project is not known yet"));
    return { ...names, unjudged: [...names.unjudged, ...demands.unjudged.map(because)] };
  };
  const limit = pLimit(READS_AT_ONCE);
  const findings = await Promise.all(
    changes.map((change) =>
      limit(judge, change).catch((error: unknown): Findings => {
        if (!(error instanceof CloudError)) throw error;
        return { obstacles: [], unjudged: [{ label: change.label, reason: readFailure(error) }] };
      }),
    ),
  );

  const standings = await Promise.all([...sums].map(([sum, change]) => limit(() => sum.standing(cloudOf(change)))));
  const order = ({ project, region, service, quota, parent }: Standing): string =>
    [project, region, service, quota, parent].join(" ");
  const quotas = standings.filter((each) => typeof each === "object").sort((a, b) => order(a).localeCompare(order(b)));
  const unread = new Set(standings.filter((each) => typeof each === "string"));
  const doubts = quotas.flatMap(({ unit, doubts }) =>
    doubts.map(({ label, reason }) => ({ label, reason: `it may take more ${unit}: ${reason}` })),
  );
  return {
    quotas,
    obstacles: findings.flatMap(({ obstacles }) => obstacles),
    unjudged: [
      ...[...unread].map((reason) => ({ reason })),
      ...findings.flatMap(({ unjudged }) => unjudged),
      ...doubts,
    ],
  };
}
