import { notModelled } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { UNLIMITED } from "../core/quotas.ts";
import {
  type Amounts,
  absoluteLimits,
  defaultLimits,
  type LimitNames,
  limitBelowUsage,
  quotaSet,
} from "../core/usage.ts";
import { type Call, type Routes, requireAdmin, unwrap } from "./call.ts";
import * as check from "./checks.ts";
import { refusal } from "./errors.ts";
import { usageOf } from "./usage.ts";

const KEYS = ["instances", "cores", "ram", "key_pairs", "metadata_items", "server_groups", "server_group_members"];
const FILE_KEYS = ["injected_files", "injected_file_content_bytes", "injected_file_path_bytes"];
const NETWORK_KEYS = ["fixed_ips", "floating_ips", "security_groups", "security_group_rules"];

const LIMITS: LimitNames[] = [
  ["instances", "maxTotalInstances", "totalInstancesUsed"],
  ["cores", "maxTotalCores", "totalCoresUsed"],
  ["ram", "maxTotalRAMSize", "totalRAMUsed"],
  ["server_groups", "maxServerGroups", "totalServerGroupsUsed"],
  ["server_group_members", "maxServerGroupMembers"],
  ["key_pairs", "maxTotalKeypairs"],
  ["metadata_items", "maxServerMeta"],
  ["injected_files", "maxPersonality"],
  ["injected_file_content_bytes", "maxPersonalitySize"],
  ["floating_ips", "maxTotalFloatingIps", "totalFloatingIpsUsed"],
  ["security_groups", "maxSecurityGroups", "totalSecurityGroupsUsed"],
  ["security_group_rules", "maxSecurityGroupRules"],
];

function keysAt({ version }: Call): string[] {
  return [...KEYS, ...(version < 57 ? FILE_KEYS : []), ...(version < 36 ? NETWORK_KEYS : [])];
}

function refuseUserQuota({ query }: Call): void {
  if (query.has("user_id")) throw notModelled("A quota for one user");
}

function show(call: Call, rule: "show" | "detail"): Json {
  const { db, id, caller } = call;
  if (id !== caller.projectId) requireAdmin(call, `os-quota-sets:${rule}`);
  refuseUserQuota(call);
  const usage = rule === "detail" ? usageOf(db, id) : undefined;
  return { quota_set: { id, ...quotaSet(db.quotas, id, keysAt(call), usage) } };
}

function update(call: Call): Json {
  const { db, id } = call;
  const checks = Object.fromEntries(keysAt(call).map((key) => [key, check.integer(UNLIMITED)]));
  const { force, ...given } = unwrap(call, "quota_set", check.shape({}, { ...checks, force: check.bool }));
  const limits: Amounts = given;
  requireAdmin(call, "os-quota-sets:update");
  refuseUserQuota(call);
  const low = force ? undefined : limitBelowUsage(limits, usageOf(db, id));
  if (low) {
    throw refusal(
      400,
      `Quota limit ${low.limit} for ${low.key} must be greater than or equal to already used and reserved ${low.used}.`,
    );
  }
  db.quotas.set(id, limits);
  return { quota_set: quotaSet(db.quotas, id, keysAt(call)) };
}

export const quotaSets: Routes = {
  "GET /os-quota-sets/:id": (call) => show(call, "show"),
  "GET /os-quota-sets/:id/detail": (call) => show(call, "detail"),
  "GET /os-quota-sets/:id/defaults": (call) => ({ quota_set: { id: call.id, ...defaultLimits(keysAt(call)) } }),
  "PUT /os-quota-sets/:id": update,
  "DELETE /os-quota-sets/:id"(call) {
    requireAdmin(call, "os-quota-sets:delete");
    refuseUserQuota(call);
    call.db.quotas.reset(call.id);
    return 202;
  },
  "GET /limits"(call) {
    const { db, query, caller, version } = call;
    if (query.has("tenant_id")) requireAdmin(call, "limits:other_project");
    const project = query.get("tenant_id") ?? caller.projectId;
    const names = LIMITS.filter(([key]) => keysAt(call).includes(key));
    if (version < 39) names.push(["metadata_items", "maxImageMeta"]);
    return absoluteLimits(db.quotas, project, names, usageOf(db, project));
  },
};
