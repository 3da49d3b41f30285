import type { Row } from "../../cloud/rest/collection.ts";
import { type Lookup, type Relations, type Rule, ruleFor } from "../adopt-relations.ts";
import { securityGroupRules, securityGroups } from "./api.ts";
import { securityGroup, securityGroupLookup } from "./security-group.ts";
import { securityGroupRule } from "./security-group-rule.ts";
import { isIcmpTypeZero } from "./security-group-traffic.ts";

const file = "security_groups";

const isUnrestricted = (rule: Row): boolean =>
  !(rule.protocol || rule.remote_ip_prefix || rule.remote_address_group_id || rule.description);
const allowsAllEgress = (rule: Row): boolean =>
  rule.direction === "egress" && isUnrestricted(rule) && !rule.remote_group_id;

const keepsDefaultsByGroup = new WeakMap<Row, boolean>();

/** Whether the group still has the rules that Neutron gave it: one for each IP version, which allows all egress. */
function keepsDefaultRules(group: Row & { security_group_rules: Row[] }, relations: Relations): boolean {
  const keeps =
    keepsDefaultsByGroup.get(group) ??
    group.security_group_rules.filter(({ id }) => allowsAllEgress(relations.get(securityGroupRules, id) ?? { id }))
      .length >= 2;
  keepsDefaultsByGroup.set(group, keeps);
  return keeps;
}

function whySkipRule(rule: Row, relations: Relations): string | false {
  const group = relations.get(securityGroups, rule.security_group_id);
  if (!group) return false;
  if (relations.isOctaviaGroup(group)) return "Octavia owns it";
  const standard =
    group.name === "default"
      ? allowsAllEgress(rule) ||
        (rule.direction === "ingress" && isUnrestricted(rule) && rule.remote_group_id === group.id)
      : allowsAllEgress(rule) && keepsDefaultRules(group, relations);
  return standard && "Neutron makes it with its group";
}

function ruleLabel(rule: Row, relations: Relations): string {
  const range = [...new Set([rule.port_range_min, rule.port_range_max])];
  const prefix = String(rule.remote_ip_prefix ?? "/0");
  const remote = prefix.endsWith("/0") ? relations.get(securityGroups, rule.remote_group_id)?.name : prefix;
  const outward = rule.direction === "egress";
  return [outward && "egress", rule.protocol ?? "all", ...range, rule.ethertype === "IPv6" && "v6"]
    .concat(remote ? [outward ? "to" : "from", remote] : [])
    .filter(Boolean)
    .join(" ");
}

export const isMadeWithGroup = (rule: Row, relations: Relations): boolean => whySkipRule(rule, relations) !== false;

export const securityGroupExportRules: Rule[] = [
  ruleFor(securityGroup, {
    file,
    cloudDefaults: { stateful: [true] },
    describe: (row, relations) => ({
      skip: row.name === "default" ? "Neutron owns it" : relations.isOctaviaGroup(row) && "Octavia owns it",
    }),
    overrideArguments: (row, _state, relations) => ({
      delete_default_rules: !keepsDefaultRules(row, relations) || undefined,
    }),
  }),
  ruleFor(securityGroupRule, {
    file,
    describe: (row, relations) => ({
      parent: String(row.security_group_id),
      label: ruleLabel(row, relations),
      skip:
        whySkipRule(row, relations) ||
        (isIcmpTypeZero(row) && "it allows only ICMP type 0, which a configuration would widen to every type"),
    }),
  }),
];

export const securityGroupLookups: Lookup[] = [{ collection: securityGroups, dataSource: securityGroupLookup }];
