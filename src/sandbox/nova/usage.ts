// What a project uses of Nova's quotas, and the refusals when a request does not fit.
import { type Amounts, type Overrun, ofProject, overruns, sum, type Usage } from "../core/usage.ts";
import type { Call } from "./call.ts";
import { refusal } from "./errors.ts";
import type { Flavor, NovaState, Server } from "./state.ts";

const serverOf = ({ vcpus, ram }: Flavor): Amounts => ({ instances: 1, cores: vcpus, ram });

/** Nova reports no use for the quotas that apply to each user, group or server. */
export function usageOf(db: NovaState, project: string): Usage {
  const servers = ofProject(db.servers, project).map(({ flavor }) => serverOf(flavor));
  return { inUse: { ...sum(servers), server_groups: ofProject(db.groups, project).length } };
}

function requireCapacity(db: NovaState, project: string, wanted: Amounts): void {
  const over = overruns(db.quotas, project, wanted, () => usageOf(db, project));
  if (over.length === 0) return;
  const each = (field: keyof Overrun): string => over.map((one) => one[field]).join(", ");
  throw refusal(
    403,
    `Quota exceeded for ${each("key")}: Requested ${each("requested")}, but already used ${each("used")} of ${each("limit")} ${each("key")}`,
  );
}

export function requireServerQuota({ db, caller }: Call, flavor: Flavor): void {
  requireCapacity(db, caller.projectId, serverOf(flavor));
}

export function requireResizeQuota(db: NovaState, { project_id, flavor: old }: Server, flavor: Flavor): void {
  const growth = { cores: Math.max(flavor.vcpus - old.vcpus, 0), ram: Math.max(flavor.ram - old.ram, 0) };
  if (growth.cores + growth.ram > 0) requireCapacity(db, project_id, growth);
}

export function requireMetadataQuota({ db, caller }: Call, metadata: object = {}): void {
  if (!db.quotas.isExceeded(caller.projectId, "metadata_items", Object.keys(metadata).length)) return;
  const limit = db.quotas.limit(caller.projectId, "metadata_items");
  throw refusal(403, `Maximum number of metadata items exceeds ${limit}`);
}

function requireOneMore({ db, caller }: Call, key: string, held: () => unknown[], objects: string): void {
  const over = overruns(db.quotas, caller.projectId, { [key]: 1 }, () => ({ inUse: { [key]: held().length } }));
  if (over.length > 0) throw refusal(403, `Quota exceeded, too many ${objects}`);
}

export function requireKeypairQuota(call: Call, user: string): void {
  requireOneMore(call, "key_pairs", () => call.db.keypairs.by("user_id", user), "key pairs.");
}

export function requireGroupQuota(call: Call): void {
  requireOneMore(call, "server_groups", () => ofProject(call.db.groups, call.caller.projectId), "server groups.");
}

/** Only the caller's own servers count. */
export function requireMemberQuota(call: Call, group: string): void {
  const members = (): Server[] =>
    call.db.servers.by("group_id", group).filter(({ user_id }) => user_id === call.caller.userId);
  requireOneMore(call, "server_group_members", members, "servers in group");
}
