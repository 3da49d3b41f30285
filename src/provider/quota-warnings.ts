// Warns of a plan that adds more than a quota has free. The provider sees one change at a time and no end of the plan,
// so it keeps a running sum. It hears of a removed or tainted object only as a state that is opened and never planned.

import type { Account } from "../cloud/account.ts";
import type { Cloud } from "../cloud/cloud.ts";
import { unlessFailed } from "../cloud/errors.ts";
import { LATE_PLAN_MS } from "../lifecycle/check.ts";
import { demandsOf, type PlannedChange } from "../lifecycle/demands.ts";
import type { Diagnostic } from "../lifecycle/diagnostic.ts";
import { presentAll } from "../lifecycle/present.ts";
import { projectOf, type QuotaSum, QuotaTally, type Standing } from "../lifecycle/quota-tally.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import type { PlanFacts } from "../schema/usage.ts";
import { isUnknown, textOf, type Values } from "../schema/values.ts";

const LIMIT_MS = 5000;
const NO_FACTS: PlanFacts = { manages: () => false, lacks: () => false, createsOne: () => false };
const ADVICE = "Unless the limit is raised, the apply will stop halfway. `stackwright preflight` judges a saved plan.";

function cloudOf(account: Account, { region }: Values): Cloud {
  const whole = account.begin(textOf(region), LIMIT_MS);
  return whole.withTimeout(LIMIT_MS, whole.deadline.signal);
}

export class QuotaWarnings {
  readonly #tally = new QuotaTally();
  readonly #unplanned = new Map<string, PlannedChange>();
  /** The sums of which a change is about to warn, or has warned. */
  readonly #claimed = new Set<QuotaSum>();
  readonly #releases: Promise<unknown>[] = [];
  #login: Promise<unknown> | undefined;

  noteStored(definition: ResourceDefinition, state: Values): void {
    if (definition.usage) this.#unplanned.set(`${definition.type} ${state.id}`, { definition, before: state });
  }

  /** The object is still in the configuration, or is no longer in the cloud. Either way it frees nothing. */
  forget({ type }: ResourceDefinition, state: Values): void {
    this.#unplanned.delete(`${type} ${state.id}`);
  }

  /** `account` must refuse writes. */
  async check(account: Account, change: PlannedChange & { after: Values }): Promise<Diagnostic[]> {
    const { connection } = account;
    // An apply plans each change again. Its own writes would then be counted twice.
    if (connection.hasWritten || isUnknown(change.after.region)) return [];
    const grown = (await unlessFailed(this.#count(account, change))) ?? [];
    const exceeded = async (sums: readonly QuotaSum[]): Promise<[QuotaSum, Standing][]> => {
      const standings = await Promise.all(sums.map((sum) => sum.standing(cloudOf(account, change.after))));
      return sums.flatMap((sum, index) => {
        const standing = standings[index];
        return typeof standing === "object" && standing.shortfall ? [[sum, standing]] : [];
      });
    };
    const suspects = (await exceeded(grown)).map(([sum]) => sum).filter((sum) => !this.#claimed.has(sum));
    if (suspects.length === 0) return [];
    for (const sum of suspects) this.#claimed.add(sum);
    // Meanwhile the engine plans what does not depend on this change, removals among it.
    await unlessFailed(cloudOf(account, change.after).deadline.sleep(connection.scaled(LATE_PLAN_MS)));
    await this.#countRemovals(account);
    const confirmed = new Map(await exceeded(suspects));
    for (const sum of suspects) if (!confirmed.has(sum)) this.#claimed.delete(sum);
    if (connection.hasWritten) return [];
    return [...confirmed.values()].map(({ service, unit, shortfall }) => ({
      severity: "warning",
      summary: `Not enough quota for ${unit}`,
      detail: `This plan ${shortfall} in ${service}. ${ADVICE}`,
    }));
  }

  /** Gives the sums that the change touches, unless it takes nothing. */
  async #count(account: Account, change: PlannedChange): Promise<QuotaSum[]> {
    const { definition, before, after } = change;
    const values = after ?? before ?? {};
    if (!definition.usage && !definition.setsLimits) return [];
    const cloud = cloudOf(account, values);
    const { connection } = cloud;
    // A first plan may be made with no way to the cloud, and must not wait for it.
    this.#login ??= unlessFailed(
      connection.identity(AbortSignal.any([AbortSignal.timeout(LIMIT_MS), connection.unreachable])),
    );
    if (!(await this.#login)) return [];
    const limits = after && definition.setsLimits?.(presentAll(definition, after));
    if (limits) await this.#tally.noteLimits(cloud, limits);
    const demands = await demandsOf(change, cloud, NO_FACTS);
    // Without what the old object frees, a replacement would look like growth.
    if (change.isReplacement && (demands.unjudged.length > 0 || demands.frees.length === 0)) return [];
    const project = demands.takes.length + demands.frees.length > 0 && (await projectOf(cloud, values));
    const sums = project ? await this.#tally.add(definition.type, cloud, project, demands, "first") : [];
    return demands.takes.some(({ amount, peak }) => amount > 0 || peak) ? sums : [];
  }

  async #countRemovals(account: Account): Promise<void> {
    for (const removal of this.#unplanned.values()) this.#releases.push(unlessFailed(this.#count(account, removal)));
    this.#unplanned.clear();
    await Promise.all(this.#releases);
  }
}
