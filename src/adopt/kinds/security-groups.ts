import type { Row } from "../../cloud/rest/collection.ts";
import { loadBalancers } from "../../services/load-balancer/api.ts";
import { securityGroupRules, securityGroups } from "../../services/network/api.ts";
import { type Kind, listed } from "../kind.ts";
import type { Project } from "../project.ts";

const topic = "security_groups";

const isUnrestricted = (rule: Row): boolean =>
  !(rule.protocol || rule.remote_ip_prefix || rule.remote_address_group_id || rule.description);
const allowsAllEgress = (rule: Row): boolean =>
  rule.direction === "egress" && isUnrestricted(rule) && !rule.remote_group_id;

function isOctavias(group: Row | undefined, project: Project): boolean {
  return project.get(loadBalancers, /^lb-(.+)$/.exec(String(group?.name))?.[1]) !== undefined;
}

const verdicts = new WeakMap<Row, boolean>();

/** Neutron gives a new group one such rule for each IP version. */
function keepsDefaultRules(group: Row & { security_group_rules: Row[] }, project: Project): boolean {
  const verdict =
    verdicts.get(group) ??
    group.security_group_rules.filter(({ id }) => allowsAllEgress(project.get(securityGroupRules, id) ?? { id }))
      .length >= 2;
  verdicts.set(group, verdict);
  return verdict;
}

function whySkipRule(rule: Row, project: Project): string | false {
  const group = project.get(securityGroups, rule.security_group_id);
  if (!group) return false;
  if (isOctavias(group, project)) return "Octavia owns it";
  const standard =
    group.name === "default"
      ? allowsAllEgress(rule) ||
        (rule.direction === "ingress" && isUnrestricted(rule) && rule.remote_group_id === group.id)
      : allowsAllEgress(rule) && keepsDefaultRules(group, project);
  return standard && "Neutron makes it with its group";
}

function ruleLabel(rule: Row, project: Project): string {
  const range = [...new Set([rule.port_range_min, rule.port_range_max])];
  const prefix = String(rule.remote_ip_prefix ?? "/0");
  const remote = prefix.endsWith("/0") ? project.get(securityGroups, rule.remote_group_id)?.name : prefix;
  const outward = rule.direction === "egress";
  return [outward && "egress", rule.protocol ?? "all", ...range, rule.ethertype === "IPv6" && "v6"]
    .concat(remote ? [outward ? "to" : "from", remote] : [])
    .filter(Boolean)
    .join(" ");
}

export const securityGroupKinds: Kind[] = [
  listed("openstack_networking_secgroup_v2", securityGroups, {
    topic,
    cloudDefaults: { stateful: [true] },
    describe: (row, project) => ({
      skip: row.name === "default" ? "Neutron owns it" : isOctavias(row, project) && "Octavia owns it",
    }),
    overrideArguments: (row, _state, project) => ({
      delete_default_rules: !keepsDefaultRules(row, project) || undefined,
    }),
  }),
  listed("openstack_networking_secgroup_rule_v2", securityGroupRules, {
    topic,
    describe: (row, project) => ({
      parent: String(row.security_group_id),
      label: ruleLabel(row, project),
      skip: whySkipRule(row, project),
    }),
  }),
];
