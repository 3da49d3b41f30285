import { dig, type Json } from "../core/json.ts";
import { UNLIMITED } from "../core/quotas.ts";
import type { RouteTable } from "../core/router.ts";
import { type Amounts, defaultLimits, ofProject, overruns, quotaSet, type Usage } from "../core/usage.ts";
import { between, optional, parse } from "./attributes.ts";
import { fault, forbidden } from "./errors.ts";
import type { Call, OctaviaState, Plural } from "./state.ts";

/** The key of each collection's limit, and the name that a refusal gives it. */
const QUOTAS: Record<Plural, { key: string; label: string }> = {
  loadbalancers: { key: "load_balancer", label: "Load Balancer" },
  listeners: { key: "listener", label: "Listener" },
  pools: { key: "pool", label: "Pool" },
  members: { key: "member", label: "Member" },
  healthmonitors: { key: "health_monitor", label: "Health Monitor" },
  l7policies: { key: "l7policy", label: "L7 Policy" },
  rules: { key: "l7rule", label: "L7 Rule" },
};
const KEYS = Object.values(QUOTAS).map(({ key }) => key);

/** A request may spell two keys in a newer way. Replies keep the older one. */
const OLDER_KEYS: Record<string, string> = { loadbalancer: "load_balancer", healthmonitor: "health_monitor" };

// Null stands for the default.
const limit = optional(between(UNLIMITED, 2_000_000_000), UNLIMITED);
const attributes = Object.fromEntries([...KEYS, ...Object.keys(OLDER_KEYS)].map((key) => [key, limit]));

export function setLimits(db: OctaviaState, project: string, given: Json): void {
  const entries = Object.entries(given).map(([key, value]) => [OLDER_KEYS[key] ?? key, Number(value)]);
  const limits: Amounts = Object.fromEntries(entries);
  db.quotas.set(project, limits);
}

/** Refuses if the project's objects and `added` more are past its limit. An object counts until it is gone. */
export function requireQuota(db: OctaviaState, plural: Plural, project: string, added: number): void {
  const { key, label } = QUOTAS[plural];
  const count = (): Usage => ({ inUse: { [key]: ofProject(db.tables[plural], project).length } });
  if (overruns(db.quotas, project, { [key]: added }, count).length === 0) return;
  throw fault(403, `Quota has been met for resources: ${label}`);
}

function authorize({ caller, id }: Call, action: "read" | "write"): void {
  if (!caller.admin && (action === "write" || id !== caller.projectId)) throw forbidden();
}

const view = ({ db, id }: Call): Json => ({ quota: quotaSet(db.quotas, id, KEYS) });

// Octavia has no route for "quotas/defaults". It takes the word for a project, which has the default limits.
export const quotaRoutes: RouteTable<Call> = {
  "GET /quotas/:id"(call) {
    authorize(call, "read");
    return view(call);
  },
  "GET /quotas/:id/default"(call) {
    authorize(call, "read");
    return { quota: defaultLimits(KEYS) };
  },
  "PUT /quotas/:id"(call) {
    const given = parse(attributes, "quota", dig(call.body, "quota"), "PUT");
    authorize(call, "write");
    setLimits(call.db, call.id, given);
    return [202, view(call)];
  },
  "DELETE /quotas/:id"(call) {
    authorize(call, "write");
    call.db.quotas.reset(call.id);
    return 202;
  },
};
