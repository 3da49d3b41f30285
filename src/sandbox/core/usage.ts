// Compares what a project uses with its limits.
import type { Json } from "./json.ts";
import { type Quotas, UNLIMITED } from "./quotas.ts";

/** By the key of a quota. A key that is left out stands for 0. */
export type Amounts = Readonly<Record<string, number>>;

export interface Usage {
  inUse: Amounts;
  /** Held for changes that are under way. */
  reserved?: Amounts;
}

export interface Overrun {
  key: string;
  requested: number;
  used: number;
  limit: number;
}

export function sum(parts: readonly Amounts[]): Amounts {
  const totals: Record<string, number> = {};
  for (const part of parts) for (const key in part) totals[key] = (totals[key] ?? 0) + (part[key] ?? 0);
  return totals;
}

export function ofProject<R extends { project_id: string }>(table: { all(): R[] }, project: string): R[] {
  return table.all().filter((row) => row.project_id === project);
}

export function consumed({ inUse, reserved }: Usage, key: string): number {
  return (inUse[key] ?? 0) + (reserved?.[key] ?? 0);
}

/** The limits that `wanted` would exceed, in the order of their keys. Nothing is counted unless one is set. */
export function overruns(quotas: Quotas, project: string, wanted: Amounts, count: () => Usage): Overrun[] {
  const limited = Object.keys(wanted).filter((key) => quotas.limit(project, key) !== UNLIMITED);
  if (limited.length === 0) return [];
  const usage = count();
  return limited
    .sort()
    .map((key) => ({ key, requested: wanted[key] ?? 0, used: consumed(usage, key), limit: quotas.limit(project, key) }))
    .filter(({ key, requested, used }) => quotas.isExceeded(project, key, used + requested));
}

/** The first of the new limits that is below what the project already uses. */
export function limitBelowUsage(limits: Amounts, usage: Usage): Omit<Overrun, "requested"> | undefined {
  return Object.entries(limits)
    .map(([key, limit]) => ({ key, limit, used: consumed(usage, key) }))
    .find(({ limit, used }) => limit !== UNLIMITED && limit < used);
}

export function defaultLimits(keys: readonly string[]): Json {
  return Object.fromEntries(keys.map((key) => [key, UNLIMITED]));
}

/** A project's limits. With `usage`, each has the detailed form that Nova, Cinder and Manila share. */
export function quotaSet(quotas: Quotas, project: string, keys: readonly string[], usage?: Usage): Json {
  const entries = keys.map((key) => {
    const limit = quotas.limit(project, key);
    return [key, usage ? { limit, in_use: usage.inUse[key] ?? 0, reserved: usage.reserved?.[key] ?? 0 } : limit];
  });
  return Object.fromEntries(entries);
}

/** A quota's key, and the names that `/limits` gives to its limit and its use. */
export type LimitNames = readonly [key: string, limit: string, used?: string];

/** The reply to `GET /limits`. */
export function absoluteLimits(quotas: Quotas, project: string, names: readonly LimitNames[], { inUse }: Usage): Json {
  const entries = names.flatMap(([key, limit, used]) => [
    [limit, quotas.limit(project, key)],
    ...(used ? [[used, inUse[key] ?? 0]] : []),
  ]);
  return { limits: { rate: [], absolute: Object.fromEntries(entries) } };
}
