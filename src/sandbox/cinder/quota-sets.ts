import * as v from "valibot";
import { parseBoolean } from "../core/checks.ts";
import type { Json } from "../core/json.ts";
import { UNLIMITED } from "../core/quotas.ts";
import type { RouteTable } from "../core/router.ts";
import { absoluteLimits, defaultLimits, type LimitNames, limitBelowUsage, quotaSet } from "../core/usage.ts";
import { badRequest, disallowed, invalidInput } from "./errors.ts";
import { type Call, limitValue, parse } from "./requests.ts";
import { usageOf } from "./usage.ts";

const PER_TYPE = ["volumes", "gigabytes", "snapshots"];
const KEYS = [...PER_TYPE, "per_volume_gigabytes", "backups", "backup_gigabytes", "groups"];
const IGNORED = ["id", "tenant_id"];

const LIMITS: LimitNames[] = [
  ["volumes", "maxTotalVolumes", "totalVolumesUsed"],
  ["snapshots", "maxTotalSnapshots", "totalSnapshotsUsed"],
  ["gigabytes", "maxTotalVolumeGigabytes", "totalGigabytesUsed"],
  ["backups", "maxTotalBackups", "totalBackupsUsed"],
  ["backup_gigabytes", "maxTotalBackupGigabytes", "totalBackupGigabytesUsed"],
];

function keysOf({ db }: Call): string[] {
  return [...KEYS, ...db.types.all().flatMap(({ name }) => PER_TYPE.map((key) => `${key}_${name}`))];
}

function authorize({ caller, id }: Call, action: "show" | "update" | "delete"): void {
  if (caller.admin || (action === "show" && id === caller.projectId)) return;
  throw disallowed(`volume_extension:quotas:${action}`);
}

function update(call: Call): Json {
  const { db, id, body } = call;
  const given = Object.keys(parse(v.looseObject({}), body, "quota_set")).filter((key) => !IGNORED.includes(key));
  const keys = keysOf(call);
  const unknown = given.filter((key) => !keys.includes(key));
  if (unknown.length > 0) throw invalidInput(`Bad key(s) in quota set: ${unknown.join(", ")}`);
  const limits = parse(v.object(v.entriesFromList(given, limitValue)), body, "quota_set");
  authorize(call, "update");
  // Cinder compares a limit with the usage only if the project already has one.
  const replaced = Object.entries(limits).filter(([key]) => db.quotas.limit(id, key) !== UNLIMITED);
  const low = limitBelowUsage(Object.fromEntries(replaced), usageOf(db, id));
  if (low) {
    throw badRequest(
      `Quota ${low.key} limit must be equal or greater than existing resources. Current usage is ${low.used} and the requested limit is ${low.limit}.`,
    );
  }
  db.quotas.set(id, limits);
  return { quota_set: quotaSet(db.quotas, id, keys) };
}

export const quotaRoutes: RouteTable<Call> = {
  "GET /os-quota-sets/:id"(call) {
    const { db, id, query } = call;
    authorize(call, "show");
    const detailed = parseBoolean(query.get("usage") ?? "false");
    if (detailed === undefined) throw badRequest(`Value '${query.get("usage")}' for 'usage' is not a boolean.`);
    return { quota_set: { id, ...quotaSet(db.quotas, id, keysOf(call), detailed ? usageOf(db, id) : undefined) } };
  },
  "GET /os-quota-sets/:id/defaults"(call) {
    authorize(call, "show");
    return { quota_set: { id: call.id, ...defaultLimits(keysOf(call)) } };
  },
  "PUT /os-quota-sets/:id": update,
  "DELETE /os-quota-sets/:id"(call) {
    authorize(call, "delete");
    call.db.quotas.reset(call.id);
    return 200;
  },
  "GET /limits"({ db, caller, query, version }) {
    const project = (caller.admin && version >= 39 && query.get("project_id")) || caller.projectId;
    return absoluteLimits(db.quotas, project, LIMITS, usageOf(db, project));
  },
};
