// The read-only phase after a plan: looks up what a change needs, before anything is deleted for it.

import type { Account } from "../cloud/account.ts";
import type { Cloud } from "../cloud/cloud.ts";
import { ApiError, CloudError, NoMatchError } from "../cloud/errors.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import type { FeatureUse } from "../schema/feature.ts";
import type { Prerequisite } from "../schema/operations.ts";
import { isUnknown, textOf, type Values } from "../schema/values.ts";
import { askedValues } from "./demands.ts";
import type { Diagnostic } from "./diagnostic.ts";
import { missingFeatures } from "./features.ts";
import { presentAll } from "./present.ts";

const LIMIT_MS = { replacement: 20_000, create: 5000 };
/** How long a resource that nothing refers to gets to be planned. */
export const LATE_PLAN_MS = 1000;

/** The changes that this process has planned. The engine plans a resource after those that it refers to. */
export class PlannedChanges {
  readonly #texts = new Set<string>();
  readonly #created = new Set<string>();

  note(type: string, planned: Values, isNew: boolean): void {
    if (isNew) this.#created.add(type);
    for (const value of Object.values(planned)) if (typeof value === "string") this.#texts.add(`${type} ${value}`);
  }

  creates(type: string): boolean {
    return this.#created.has(type);
  }

  provides({ madeBy, value }: Prerequisite): boolean {
    return madeBy.some((type) => this.#texts.has(`${type} ${value}`));
  }
}

export interface CheckRequest {
  readonly config: Values;
  readonly planned: Values;
  readonly features: readonly FeatureUse[];
  readonly isNew: boolean;
  /** The new object takes the place of one that is deleted first. */
  readonly isReplacement: boolean;
}

/** Why the cloud does not meet the prerequisite, or could not be asked. */
export function lookUp(
  { type }: ResourceDefinition,
  cloud: Cloud,
  need: Prerequisite,
): Promise<CloudError | undefined> {
  const key = JSON.stringify(["prerequisite", type, need.argument, need.madeBy, need.value]);
  return cloud
    .once(key, () => need.find(cloud))
    .then(
      () => undefined,
      (error: unknown) => (error instanceof CloudError ? error : Promise.reject(error)),
    );
}

/** Like `lookUp`, but the plan may provide it too. */
async function problemWith(
  definition: ResourceDefinition,
  cloud: Cloud,
  need: Prerequisite,
  changes: PlannedChanges,
): Promise<CloudError | undefined> {
  if (changes.provides(need)) return undefined;
  const problem = await lookUp(definition, cloud, need);
  // A literal name creates no dependency in the engine, so the resource that makes it may be planned after this one.
  if (problem instanceof NoMatchError)
    await cloud.deadline.sleep(cloud.connection.scaled(LATE_PLAN_MS)).catch(() => {});
  return changes.provides(need) ? undefined : problem;
}

function diagnose({ argument }: Prerequisite, problem: CloudError, isReplacement: boolean): Diagnostic[] {
  const say = (severity: Diagnostic["severity"], summary: string, advice: string): Diagnostic[] => [
    { severity, summary, detail: `${problem.message}\n${advice}`, path: [argument] },
  ];
  const isMissing = problem instanceof NoMatchError;
  if (!isReplacement)
    return isMissing ? say("warning", `Check ${argument}`, "Unless that changes, the create will fail.") : [];
  const stake = "This plan would delete the object before it makes the new one";
  if (isMissing) {
    const elsewhere =
      "If another provider block creates it in this run, refer to its id, or apply that first with -target.";
    return say("error", `Invalid ${argument}`, `${stake}, and that would then fail. ${elsewhere}`);
  }
  // A policy may hide from us what the service itself can use.
  const isHidden = problem instanceof ApiError && problem.status < 500;
  return say(isHidden ? "warning" : "error", `Cannot check ${argument}`, `${stake}, which needs this.`);
}

/** `account` must refuse writes. A plain create gets only warnings, since its failure loses nothing. */
export async function check(
  definition: ResourceDefinition,
  account: Account,
  changes: PlannedChanges,
  { config, planned, features, isNew, isReplacement }: CheckRequest,
): Promise<Diagnostic[]> {
  // An apply plans each create again. No check is needed then, since the create itself follows and reports any problem.
  if (isUnknown(config.region) || (account.connection.hasWritten && isNew && !isReplacement)) return [];
  const needs = (isNew && definition.prerequisites?.(presentAll(definition, askedValues(planned, config)))) || [];
  if (needs.length + features.length === 0) return [];
  const limitMs = LIMIT_MS[isReplacement ? "replacement" : "create"];
  const whole = account.begin(textOf(config.region), limitMs);
  const cloud = whole.withTimeout(limitMs, whole.deadline.signal);
  const [missing, problems] = await Promise.all([
    missingFeatures(cloud, definition.type, features),
    Promise.all(needs.map((need) => problemWith(definition, cloud, need, changes))),
  ]);
  return [
    ...missing,
    ...needs.flatMap((need, index) => (problems[index] ? diagnose(need, problems[index], isReplacement) : [])),
  ];
}
