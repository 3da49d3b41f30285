import { randomUUID } from "node:crypto";
import type { Json } from "../core/json.ts";
import { type Call, from, owned, type Routes, unwrap, wholeNumber } from "./call.ts";
import * as check from "./checks.ts";
import { refusal } from "./errors.ts";
import type { NovaState, Server, ServerGroup } from "./state.ts";

const policy: check.Check<string> = (value, field, version) =>
  check.oneOf("anti-affinity", "affinity", ...(version >= 15 ? ["soft-anti-affinity", "soft-affinity"] : []))(
    value,
    field,
    version,
  );

function parse(call: Call): Pick<ServerGroup, "name" | "policy" | "rules"> {
  if (call.version >= 64) {
    const rules = check.shape({}, { max_server_per_host: check.integer(1) });
    return { rules: {}, ...unwrap(call, "server_group", check.shape({ name: check.name, policy }, { rules })) };
  }
  const given = unwrap(call, "server_group", check.shape({ name: check.name, policies: check.list(policy, 1) }, {}));
  return { name: given.name, policy: policy(given.policies[0], "policies", call.version), rules: {} };
}

export function findGroup(call: Call, id: string, status = 404): ServerGroup {
  const group = call.db.groups.get(id);
  if (group && owned(call, group)) return group;
  throw refusal(status, `Instance group ${id} could not be found.`);
}

/** Whether the server's group lets it onto the only host. */
export function groupAllowsHost(db: NovaState, server: Server): boolean {
  const group = db.groups.get(server.group_id ?? "");
  if (group?.policy !== "anti-affinity") return true;
  const placed = db.servers.by("group_id", group.id).filter(({ id, host }) => host && id !== server.id);
  return placed.length < (group.rules.max_server_per_host ?? 1);
}

function view(call: Call, { id, name, policy, rules, project_id, user_id }: ServerGroup): Json {
  return {
    id,
    name,
    members: call.db.servers.by("group_id", id).map((server) => server.id),
    ...(call.version >= 64 ? { policy, rules } : { policies: [policy], metadata: {} }),
    ...from(call, 13, { project_id, user_id }),
  };
}

export const serverGroups: Routes = {
  "GET /os-server-groups"(call) {
    const everyone = call.caller.admin && call.url.searchParams.has("all_projects");
    const groups = call.db.groups.all().filter((group) => everyone || group.project_id === call.caller.projectId);
    const limit = Math.min(wholeNumber(call, "limit") || call.pageSize, call.pageSize);
    const shown = groups.slice(wholeNumber(call, "offset")).slice(0, limit);
    return { server_groups: shown.map((group) => view(call, group)) };
  },
  "GET /os-server-groups/:id": (call) => ({ server_group: view(call, findGroup(call, call.id)) }),
  "POST /os-server-groups"(call) {
    const given = parse(call);
    if (given.rules.max_server_per_host && given.policy !== "anti-affinity") {
      throw refusal(400, "Only anti-affinity policy supports rules.");
    }
    const { projectId: project_id, userId: user_id } = call.caller;
    return { server_group: view(call, call.db.groups.insert({ ...given, id: randomUUID(), project_id, user_id })) };
  },
  "DELETE /os-server-groups/:id"(call) {
    call.db.groups.delete(findGroup(call, call.id).id);
    return 204;
  },
};
