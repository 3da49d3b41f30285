import type { Json } from "../core/json.ts";
import { updatePort } from "../neutron/port-operations.ts";
import type { Rule, SecurityGroup } from "../neutron/rows.ts";
import { defaultGroup } from "../neutron/security-groups.ts";
import { type Call, neutronOf, type Routes, unwrap } from "./call.ts";
import * as check from "./checks.ts";
import { refusal, restated } from "./errors.ts";
import { findServer } from "./lifecycle.ts";
import { portsOf } from "./nics.ts";
import type { NovaState, Server } from "./state.ts";

/** A group appears once for each port that has it. */
export function groupsOf(db: NovaState, server: Server): SecurityGroup[] {
  return portsOf(db, server).flatMap((port) => port.security_groups.map((id) => db.network.groups.find(id)));
}

export function resolveGroup(call: Call, nameOrId: string, projectId: string, statusIfMissing: number): string {
  const { groups } = call.db.network;
  defaultGroup(neutronOf(call), projectId);
  const byId = groups.rows.get(nameOrId);
  const candidates = byId ? [byId] : groups.rows.by("name", nameOrId.toLowerCase());
  const [group, second] = candidates.filter(({ project_id }) => project_id === projectId);
  if (second) {
    throw refusal(409, `Multiple security groups found matching '${nameOrId}'. Use an ID to be more specific.`);
  }
  if (!group) throw refusal(statusIfMissing, `Security group ${nameOrId} not found.`);
  return group.id;
}

function named(call: Call, action: string): [Server, string] {
  const { name } = unwrap(call, action, check.shape({ name: check.name }, {}, "open"));
  const server = findServer(call);
  return [server, resolveGroup(call, name, server.project_id, 404)];
}

export function addSecurityGroup(call: Call): number {
  const [server, id] = named(call, "addSecurityGroup");
  for (const port of portsOf(call.db, server)) {
    if (!port.port_security_enabled || port.fixed_ips.length === 0) {
      throw refusal(
        400,
        "Network requires port_security_enabled and subnet associated in order to apply security groups.",
      );
    }
    if (port.security_groups.includes(id)) {
      throw refusal(400, `Invalid input for security_groups. Reason: Duplicate items in the list: '${id}'.`);
    }
    restated(400, () => updatePort(neutronOf(call), port, { security_groups: [...port.security_groups, id] }));
  }
  return 202;
}

export function removeSecurityGroup(call: Call): number {
  const [server, id] = named(call, "removeSecurityGroup");
  const ports = portsOf(call.db, server).filter((port) => port.security_groups.includes(id));
  if (ports.length === 0) throw refusal(404, `Security group ${id} not associated with the instance ${server.id}`);
  for (const port of ports) {
    updatePort(neutronOf(call), port, { security_groups: port.security_groups.filter((each) => each !== id) });
  }
  return 202;
}

function ruleView(db: NovaState, rule: Rule): Json {
  const remote = db.network.groups.rows.get(rule.remote_group_id ?? "");
  const [low, high] = rule.protocol === null ? [null, null] : /^(tcp|udp)$/.test(rule.protocol) ? [1, 65535] : [-1, -1];
  return {
    id: rule.id,
    parent_group_id: rule.security_group_id,
    ip_protocol: rule.protocol,
    from_port: rule.port_range_min ?? low,
    to_port: rule.port_range_max ?? high,
    group: remote ? { name: remote.name, tenant_id: remote.project_id } : {},
    ip_range: remote ? {} : { cidr: rule.remote_ip_prefix ?? "0.0.0.0/0" },
  };
}

export const securityGroups: Routes = {
  "GET /servers/:id/os-security-groups": (call) => ({
    security_groups: groupsOf(call.db, findServer(call)).map(({ id, name, description, project_id }) => ({
      ...{ id, name, description, tenant_id: project_id },
      rules: call.db.network.rules.rows
        .by("security_group_id", id)
        .filter((rule) => rule.direction === "ingress")
        .map((rule) => ruleView(call.db, rule)),
    })),
  }),
};
