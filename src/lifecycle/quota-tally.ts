// Sums what a plan takes from each quota and frees, and compares that with the cloud's limits.
import type { Cloud } from "../cloud/cloud.ts";
import { CloudError } from "../cloud/errors.ts";
import { SERVICES, type Service } from "../cloud/services.ts";
import type { Allowance, LimitChange, Quota, Use } from "../schema/usage.ts";
import { isUnknown, type Values } from "../schema/values.ts";
import { type Demands, readFailure } from "./demands.ts";

/** When a change frees what it frees: before its own create, beside the plan's creates, or after them. */
export type Release = "first" | "alongside" | "last";

export interface Standing {
  readonly service: string;
  /** The key with which the limit is set. */
  readonly quota: string;
  readonly unit: string;
  readonly project: string;
  readonly region: string | undefined;
  /** The object whose contents the limit applies to. */
  readonly parent: string | undefined;
  readonly used: number;
  readonly peak: number;
  readonly final: number;
  /** -1 for none. */
  readonly limit: number;
  /** Why the plan does not fit, if it does not. */
  readonly shortfall: string | undefined;
  /** It fits only if deletes end before creates that do not wait for them. */
  readonly dependsOnDeletes: boolean;
  /** What may take it past its limit after all. */
  readonly doubts: readonly { readonly label: string; readonly reason: string }[];
  /** The changes that take from it. */
  readonly takers: readonly string[];
}

/** One quota of one project. */
export class QuotaSum {
  readonly #quota: Quota;
  readonly #parent: string | undefined;
  readonly #project: string;
  readonly #plannedLimit: () => number | undefined;
  readonly #freed = { first: 0, alongside: 0, last: 0 };
  readonly #freedIds = new Set<string>();
  readonly #takers = new Set<string>();
  readonly #doubts: { label: string; reason: string }[] = [];
  #taken = 0;
  /** The most that one change needs at once. */
  #largest = 0;
  #uncertain = 0;
  #isEnforced = false;

  constructor({ quota, parent }: Use, project: string, plannedLimit: () => number | undefined) {
    this.#quota = quota;
    this.#parent = parent;
    this.#project = project;
    this.#plannedLimit = plannedLimit;
  }

  take(label: string, { amount, peak = 0, doubt, isUnenforced }: Use): void {
    if (amount < 0) this.#freed.last -= amount;
    else if (!this.#quota.isPerObject) this.#taken += amount;
    this.#largest = Math.max(this.#largest, amount, peak);
    if (amount > 0 || peak > 0) this.#takers.add(label);
    this.#isEnforced ||= !isUnenforced && (amount > 0 || peak > 0);
    if (!doubt) return;
    this.#doubts.push({ label, reason: doubt.reason });
    this.#uncertain += doubt.most - Math.max(amount, 0);
  }

  free({ amount, id }: Use, release: Release): void {
    if (id && this.#freedIds.has(id)) return;
    if (id) this.#freedIds.add(id);
    this.#freed[release] += amount;
  }

  /** A text says why the limit could not be read. `undefined` if the cloud has no such quota. */
  async standing(cloud: Cloud): Promise<Standing | string | undefined> {
    const { source, key, unit, isPerObject } = this.#quota;
    const service = SERVICES[source.service].title;
    const allowance = await this.#allowance(cloud);
    if (allowance instanceof CloudError)
      return `The quotas of ${service} could not be read: ${readFailure(allowance)}.`;
    if (!allowance) return undefined;
    const { limit, used } = allowance;
    const { first, alongside, last } = this.#freed;
    const growth = Math.max(this.#taken, this.#largest) - first - alongside;
    const isOver = (more: number): boolean => limit >= 0 && used + growth + more > limit;
    const fails = this.#isEnforced && isOver(0);
    const free = `${Math.max(limit - used, 0)} of ${limit} ${limit - used === 1 ? "is" : "are"} free`;
    const shortfall = isPerObject
      ? `needs ${growth} ${unit}; the limit is ${limit}`
      : growth > 0
        ? `needs at least ${growth} more ${unit}; ${free}`
        : `makes ${unit} anew while ${used} are in use, which is over the limit of ${limit}`;
    return {
      service,
      quota: key,
      unit,
      project: this.#project,
      region: cloud.region,
      parent: this.#parent,
      used,
      peak: used + Math.max(growth, 0),
      final: isPerObject ? growth : Math.max(used + this.#taken - first - alongside - last, 0),
      limit,
      shortfall: fails ? shortfall : undefined,
      dependsOnDeletes: this.#isEnforced && !fails && isOver(alongside),
      doubts: !fails && isOver(this.#uncertain) ? this.#doubts : [],
      takers: [...this.#takers],
    };
  }

  /** A failure is kept like a result, so that a service is asked only once. */
  async #allowance(cloud: Cloud): Promise<Allowance | CloudError | undefined> {
    const { source, key, count } = this.#quota;
    const once = <T>(name: string, read: () => Promise<T>): Promise<T | CloudError> =>
      cloud.once(`${source.service} usage ${this.#project} ${name}`, () =>
        read().catch((error: unknown) => (error instanceof CloudError ? error : Promise.reject(error))),
      );
    const all = await once("", () => source.read(cloud, this.#project));
    if (all instanceof CloudError) return all;
    const found = Object.hasOwn(all, key) ? all[key] : undefined;
    if (!found) return undefined;
    // The plan may write a new limit before or after its other changes, so the higher one counts.
    const limits = [found.limit, this.#plannedLimit() ?? found.limit];
    const limit = limits.some((each) => each < 0) ? -1 : Math.max(...limits);
    if (!count) return { limit, used: found.used };
    if (limit < 0) return undefined;
    const used = await once(`${key} ${this.#parent}`, () => count(cloud, this.#project, this.#parent));
    return used instanceof CloudError ? used : { limit, used };
  }
}

/** The project that an object is charged to. An administrator may name one. `undefined` if it is not known yet. */
export async function projectOf(cloud: Cloud, values: Values): Promise<string | undefined> {
  const named = values.tenant_id || values.project_id;
  if (isUnknown(named)) return undefined;
  return typeof named === "string" ? named : (await cloud.connection.identity(cloud.deadline.signal)).projectId;
}

export class QuotaTally {
  readonly #sums = new Map<string, QuotaSum>();
  readonly #plannedLimits = new Map<string, number>();

  /** Counts a change, and gives the sums that it has touched. */
  async add(
    label: string,
    cloud: Cloud,
    project: string,
    { takes, frees }: Demands,
    release: Release,
  ): Promise<QuotaSum[]> {
    const sums = await Promise.all([...takes, ...frees].map((use) => this.#sumOf(cloud, project, use)));
    for (const [index, use] of takes.entries()) sums[index]?.take(label, use);
    for (const [index, use] of frees.entries()) sums[takes.length + index]?.free(use, release);
    return [...new Set(sums)];
  }

  async noteLimits(cloud: Cloud, { service, project, limits }: LimitChange): Promise<void> {
    const place = await placeOf(cloud, service, String(project));
    for (const [key, limit] of Object.entries(limits)) {
      if (limit !== undefined) this.#plannedLimits.set(`${place} ${key}`, isUnknown(limit) ? -1 : Number(limit));
    }
  }

  async #sumOf(cloud: Cloud, project: string, use: Use): Promise<QuotaSum> {
    const quota = `${await placeOf(cloud, use.quota.source.service, project)} ${use.quota.key}`;
    const key = `${quota} ${use.parent}`;
    const sum = this.#sums.get(key) ?? new QuotaSum(use, project, () => this.#plannedLimits.get(quota));
    this.#sums.set(key, sum);
    return sum;
  }
}

/** Equal for two logins that reach the same project, however they spell its region. A URL may end in the login's project. */
async function placeOf({ connection, region }: Cloud, service: Service, project: string): Promise<string> {
  const endpoint = (await connection.offers(service, region)) ? await connection.endpoint(service, region) : "";
  return `${service} ${endpoint.replace(/\/[0-9a-f]{32}$/, "")} ${project}`;
}
