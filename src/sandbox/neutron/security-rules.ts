import { block, canonical, isAddress, isCidr, networkOf } from "../core/ip.ts";
import { type Json, without } from "../core/json.ts";
import type { Attributes, Input } from "./attributes.ts";
import { type Check, nullable, oneOf, text, uuid } from "./checks.ts";
import { collection } from "./collection.ts";
import { conflict, internalError, refused } from "./errors.ts";
import { type Match, PROTOCOL_NAMES, protocolNumber, ruleKey } from "./protocols.ts";
import type { Rule } from "./rows.ts";
import type { Context } from "./state.ts";

const PORT_PROTOCOLS = ["tcp", "udp", "udplite", "sctp", "dccp"].map(protocolNumber);
const ICMP_PROTOCOLS = ["icmp", "ipv6-icmp"].map(protocolNumber);
const IPV6_PROTOCOLS = PROTOCOL_NAMES.filter((name) => name.startsWith("ipv6")).map(protocolNumber);

const protocol: Check<string | null> = (value) => {
  const name = String(value).toLowerCase();
  if (name === "any") return null;
  if (PROTOCOL_NAMES.includes(name) || (/^\d+$/.test(name) && Number(name) <= 255)) return name;
  throw refused(
    "SecurityGroupRuleInvalidProtocol",
    `Security group rule protocol ${value} not supported. Only protocol values [${PROTOCOL_NAMES.join(", ")}] and integer representations [0 to 255] are supported.`,
  );
};

const portNumber: Check<number> = (value) => {
  if (/^\d+$/.test(String(value)) && Number(value) <= 65535) return Number(value);
  throw refused("SecurityGroupInvalidPortValue", `Invalid value for port ${value}`);
};

const prefix: Check<string | null> = (value) => {
  if (value === "") return null;
  if (isAddress(value)) return networkOf(value);
  if (isCidr(value)) return canonical(value);
  throw refused("InvalidCIDR", `Invalid CIDR ${value} given as IP prefix.`);
};

const ethertype: Check<string> = (value) => oneOf("IPv4", "IPv6")(String(value).replace(/^ipv/i, "IPv"));

const attributes = {
  security_group_id: { check: uuid, required: true },
  direction: { check: oneOf("ingress", "egress"), required: true },
  description: { check: text },
  ethertype: { check: ethertype },
  protocol: { check: nullable(protocol) },
  port_range_min: { check: nullable(portNumber) },
  port_range_max: { check: nullable(portNumber) },
  remote_ip_prefix: { check: nullable(prefix) },
  remote_group_id: { check: nullable(text) },
  remote_address_group_id: { check: nullable(text) },
} satisfies Attributes;

export const ANY_TRAFFIC = {
  ethertype: "IPv4",
  protocol: null,
  port_range_min: null,
  port_range_max: null,
  remote_ip_prefix: null,
  remote_group_id: null,
  remote_address_group_id: null,
};

function normalise(input: Input<typeof attributes>): Match & { project_id: string } {
  const rule = { ...ANY_TRAFFIC, ...input };
  if (rule.ethertype === "IPv6" && ["icmp", "icmpv6"].includes(rule.protocol ?? "")) rule.protocol = "ipv6-icmp";
  if (rule.ethertype === "IPv6" && rule.protocol === "1") rule.protocol = "58";
  const everyPort = rule.port_range_min === 1 && rule.port_range_max === 65535;
  return everyPort ? { ...rule, port_range_min: null, port_range_max: null } : rule;
}

function checkPorts({ protocol: name, port_range_min: min, port_range_max: max }: Match): void {
  if (min === null && max === null) return;
  if (!name)
    throw refused("SecurityGroupProtocolRequiredWithPorts", "Must also specify protocol if port range is given.");
  const number = protocolNumber(name);
  if (PORT_PROTOCOLS.includes(number)) {
    if (min === 0 || max === 0) throw refused("SecurityGroupInvalidPortValue", "Invalid value for port 0");
    if (min === null || max === null || min > max) {
      throw refused("SecurityGroupInvalidPortRange", "For TCP/UDP protocols, port_range_min must be <= port_range_max");
    }
  } else if (!ICMP_PROTOCOLS.includes(number)) {
    throw refused(
      "SecurityGroupInvalidProtocolForPort",
      `Ports cannot be specified for protocol ${number}. Ports are only supported for DCCP, SCTP, TCP, UDP, UDPLITE.`,
    );
  } else if (Math.max(min ?? 0, max ?? 0) > 255) {
    const field = (min ?? 0) > 255 ? `type (port_range_min) ${min}` : `code (port_range_max) ${max}`;
    throw refused("SecurityGroupInvalidIcmpValue", `Invalid value for ICMP ${field}. It must be 0 to 255.`);
  } else if (min === null) {
    throw refused(
      "SecurityGroupMissingIcmpType",
      `ICMP code (port-range-max) ${max} is provided but ICMP type (port-range-min) is missing.`,
    );
  }
}

function checkRule({ db, caller }: Context, rule: Match): void {
  checkPorts(rule);
  if (rule.remote_ip_prefix && rule.ethertype !== `IPv${block(rule.remote_ip_prefix).version}`) {
    throw refused(
      "SecurityGroupRuleParameterConflict",
      `Conflicting value ethertype ${rule.ethertype} for CIDR ${rule.remote_ip_prefix}`,
    );
  }
  if (rule.ethertype === "IPv4" && rule.protocol && IPV6_PROTOCOLS.includes(protocolNumber(rule.protocol))) {
    throw refused(
      "SecurityGroupEthertypeConflictWithProtocol",
      `Invalid ethertype IPv4 for protocol ${rule.protocol}.`,
    );
  }
  if ([rule.remote_ip_prefix, rule.remote_group_id, rule.remote_address_group_id].filter(Boolean).length > 1) {
    throw refused(
      "SecurityGroupMultipleRemoteEntites",
      "Only one of remote_ip_prefix or remote_group_id or remote_address_group_id may be provided.",
    );
  }
  if (rule.remote_group_id === "" || rule.remote_address_group_id === "") throw internalError();
  if (rule.remote_group_id) db.groups.find(rule.remote_group_id, caller);
  if (rule.remote_address_group_id) db.addressGroups.find(rule.remote_address_group_id, caller);
  db.groups.find(rule.security_group_id, caller);
}

export function ruleView({ db }: Context, rule: Rule): Json {
  return {
    ...without(rule, ["tags"]),
    tenant_id: rule.project_id,
    normalized_cidr: rule.remote_ip_prefix && networkOf(rule.remote_ip_prefix),
    belongs_to_default_sg: db.groups.find(rule.security_group_id).name === "default",
  };
}

export function deleteRule({ db }: Context, rule: Rule): void {
  db.rules.rows.delete(rule.id);
  db.groups.change(rule.security_group_id);
}

export const securityRules = collection({
  path: "/security-group-rules",
  singular: "security_group_rule",
  table: (db) => db.rules,
  attributes,
  readOnly: ["normalized_cidr", "belongs_to_default_sg"],
  filters: `${Object.keys(attributes).join(" ")} normalized_cidr belongs_to_default_sg`,
  untagged: true,
  view: ruleView,
  bulk(_, inputs) {
    if (new Set(inputs.map((input) => input.security_group_id)).size > 1) {
      throw refused(
        "SecurityGroupNotSingleGroupRules",
        "Only allowed to update rules for one security profile at a time",
      );
    }
    if (new Set(inputs.map((input) => ruleKey(normalise(input)))).size < inputs.length) {
      throw conflict("DuplicateSecurityGroupRuleInPost", "Duplicate Security Group Rule in POST.");
    }
  },
  create(ctx, input) {
    const rule = normalise(input);
    checkRule(ctx, rule);
    const twin = ctx.db.rules.rows.first("key", ruleKey(rule));
    if (twin) throw conflict("SecurityGroupRuleExists", `Security group rule already exists. Rule id is ${twin.id}.`);
    ctx.db.groups.change(rule.security_group_id);
    return ctx.db.rules.add(rule);
  },
  remove: deleteRule,
});
