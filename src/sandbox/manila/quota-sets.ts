import * as v from "valibot";
import { badRequest } from "../cinder/errors.ts";
import { limitValue, parse } from "../cinder/requests.ts";
import { parseBoolean } from "../core/checks.ts";
import { notModelled } from "../core/errors.ts";
import { dig, type Json } from "../core/json.ts";
import { UNLIMITED } from "../core/quotas.ts";
import {
  absoluteLimits,
  defaultLimits,
  type LimitNames,
  limitBelowUsage,
  quotaSet,
  type Usage,
} from "../core/usage.ts";
import { type Call, forbidden, type Routes, since } from "./call.ts";
import { usageOf } from "./usage.ts";

const LIMITS: LimitNames[] = [
  ["shares", "maxTotalShares", "totalSharesUsed"],
  ["gigabytes", "maxTotalShareGigabytes", "totalShareGigabytesUsed"],
  ["snapshots", "maxTotalShareSnapshots", "totalShareSnapshotsUsed"],
  ["snapshot_gigabytes", "maxTotalSnapshotGigabytes", "totalSnapshotGigabytesUsed"],
  ["share_networks", "maxTotalShareNetworks", "totalShareNetworksUsed"],
];

function keysAt({ version }: Call): string[] {
  return [...LIMITS.map(([key]) => key), ...(version >= 62 ? ["per_share_gigabytes"] : [])];
}

function authorize(call: Call, action: "read" | "write"): void {
  const { caller, id, query } = call;
  since(call, 7);
  if (!caller.admin && (action === "write" || id !== caller.projectId)) {
    throw forbidden("Access was denied to this resource.");
  }
  if (query.has("user_id") || query.has("share_type")) throw notModelled("A quota for one user or share type");
}

function show(call: Call, usage?: Usage): Json {
  authorize(call, "read");
  return { quota_set: { id: call.id, ...quotaSet(call.db.quotas, call.id, keysAt(call), usage) } };
}

function update(call: Call): Json {
  const { db, id, body } = call;
  authorize(call, "write");
  const keys = keysAt(call);
  const given = keys.filter((key) => dig(body, "quota_set", key) !== undefined);
  if (given.length === 0) throw badRequest("Must supply at least one quota field to update.");
  const limits = parse(v.object(v.entriesFromList(given, limitValue)), body, "quota_set");
  const isForced = parseBoolean(String(dig(body, "quota_set", "force")));
  const low = isForced ? undefined : limitBelowUsage(limits, usageOf(db, id));
  if (low && db.quotas.limit(id, low.key) !== UNLIMITED) {
    throw badRequest(`Quota value ${low.limit} for ${low.key} is smaller than already used and reserved ${low.used}.`);
  }
  if (low) throw badRequest(`Quota limit must be greater than ${low.used}.`);
  db.quotas.set(id, limits);
  return { quota_set: quotaSet(db.quotas, id, keys) };
}

export const quotaRoutes: Routes = {
  "GET /quota-sets/:id": (call) => show(call),
  "GET /quota-sets/:id/detail"(call) {
    since(call, 25);
    return show(call, usageOf(call.db, call.id));
  },
  "GET /quota-sets/:id/defaults"(call) {
    since(call, 7);
    return { quota_set: { id: call.id, ...defaultLimits(keysAt(call)) } };
  },
  "PUT /quota-sets/:id": update,
  "DELETE /quota-sets/:id"(call) {
    authorize(call, "write");
    call.db.quotas.reset(call.id);
    return 202;
  },
  "GET /limits": ({ db, caller }) => absoluteLimits(db.quotas, caller.projectId, LIMITS, usageOf(db, caller.projectId)),
};
