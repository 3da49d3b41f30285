import { randomUUID } from "node:crypto";
import { restRoutes } from "../core/collection.ts";
import type { Json } from "../core/json.ts";
import { type Call, from, NOVA, owned, pageLimit, unwrap, wholeNumber } from "./call.ts";
import * as check from "./checks.ts";
import { refusal } from "./errors.ts";
import type { ServerGroup } from "./state.ts";
import { requireGroupQuota } from "./usage.ts";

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

function view(call: Call, { id, name, policy, rules, project_id, user_id }: ServerGroup): Json {
  return {
    id,
    name,
    members: call.db.servers.by("group_id", id).map((server) => server.id),
    ...(call.version >= 64 ? { policy, rules } : { policies: [policy], metadata: {} }),
    ...from(call, 13, { project_id, user_id }),
  };
}

export const serverGroups = restRoutes(NOVA, {
  path: "/os-server-groups",
  singular: "server_group",
  links: () => ({}),
  find: (call) => findGroup(call, call.id),
  view,
  list(call) {
    const everyone = call.caller.admin && call.query.has("all_projects");
    const rows = call.db.groups.all().filter((group) => everyone || group.project_id === call.caller.projectId);
    return { rows, limit: pageLimit(call), offset: wholeNumber(call, "offset") };
  },
  create(call) {
    const given = parse(call);
    requireGroupQuota(call);
    if (given.rules.max_server_per_host && given.policy !== "anti-affinity") {
      throw refusal(400, "Only anti-affinity policy supports rules.");
    }
    const { projectId: project_id, userId: user_id } = call.caller;
    return call.db.groups.insert({ ...given, id: randomUUID(), project_id, user_id });
  },
  remove: ({ db }, { id }) => db.groups.delete(id),
});
