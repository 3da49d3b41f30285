// What a security group rule allows, and which spellings of that mean the same.

import type { Body } from "../../cloud/rest/collection.ts";
import { ipPrefix, ipVersionOf } from "../../kit/addresses.ts";
import { between } from "../../kit/text-fields.ts";
import { int, ref, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import { addressGroups, extension, securityGroups } from "./api.ts";
import { canonicalProtocol, checkProtocol, isIcmp } from "./ip-protocols.ts";

export const LAST_PORT = 65535;

export const traffic = {
  direction: string("The direction, seen from the port.").oneOf("ingress", "egress").required(),
  ethertype: string("The IP version.").oneOf("IPv4", "IPv6").required(),
  protocol: string("The IP protocol, by name or number. Omit it for all.")
    .canonical(canonicalProtocol)
    .check(checkProtocol),
  port_range_min: int("The first port, or the ICMP type. `0` to `0` means all.").check(between(0, LAST_PORT)),
  port_range_max: int("The last port, or the ICMP code.").check(between(0, LAST_PORT)),
  remote_ip_prefix: ipPrefix("The addresses at the other end.").conflicts("remote_group_id", "remote_address_group_id"),
  remote_group_id: ref(securityGroups, "The group of the ports at the other end.").conflicts("remote_address_group_id"),
  remote_address_group_id: ref(addressGroups, "The address group at the other end.").needs(
    extension("security-groups-remote-address-group"),
  ),
};
type Traffic = State<typeof traffic>;
type Ports = Pick<Traffic, "port_range_min" | "port_range_max">;

/** Neutron stores the whole range of ports as no range. */
export const coversAllPorts = (min: unknown, max: unknown): boolean =>
  (!min && !max) || (min === 1 && max === LAST_PORT);

/** A rule with no remote, such as Neutron's default ones, admits every address. */
export const isAnywhere = (prefix: unknown): boolean => typeof prefix === "string" && prefix.endsWith("/0");

/** Whether Neutron's row allows ICMP type 0 alone. No configuration can ask for that, since its zeros mean every type. */
export const isIcmpTypeZero = ({ protocol, port_range_min, port_range_max }: Body): boolean =>
  port_range_min === 0 && !port_range_max && typeof protocol === "string" && isIcmp(protocol);

/** Neutron's row, in which ICMP type 0 has no code and so cannot pass for a configured `0` to `0`. */
export const withoutZeroCode = <Rule extends Body>(row: Rule): Rule =>
  isIcmpTypeZero(row) ? { ...row, port_range_max: null } : row;

/** The one spelling of every port and of every address. ICMP type 0 becomes -1, since a key takes 0 for no value. */
export function normalTraffic<Rule extends Body>(rule: Rule): Rule {
  return {
    ...rule,
    ...(coversAllPorts(rule.port_range_min, rule.port_range_max) && { port_range_min: null, port_range_max: null }),
    ...(isIcmpTypeZero(rule) && rule.port_range_max !== 0 && { port_range_min: -1 }),
    ...(isAnywhere(rule.remote_ip_prefix) && { remote_ip_prefix: null }),
  };
}

export function portsBody({ port_range_min, port_range_max }: Ports): Body | undefined {
  return port_range_min || port_range_max ? { port_range_min, port_range_max } : undefined;
}

/** What is wrong with `port_range_min`. */
export function portsProblem(rule: Ports & Pick<Traffic, "protocol">): string | false {
  const { port_range_min: min, port_range_max: max, protocol } = rule;
  // The state cannot tell this from no type at all, so the rule would be wider than it reads.
  if (min === 0 && max === undefined && protocol && isIcmp(protocol))
    return "of 0 alone would allow every ICMP type. Omit it if you mean that";
  if (!min && !max) return false;
  if (!protocol) return "needs protocol to be set";
  if (isIcmp(protocol))
    return (
      (min === undefined || Math.max(min, max ?? 0) > 255) &&
      "must be an ICMP type, and port_range_max a code, from 0 to 255"
    );
  return !(min && max && min <= max) && "must be at least 1, and port_range_max at least as high";
}

/** What is wrong with `remote_ip_prefix`. */
export function prefixProblem(rule: Pick<Traffic, "remote_ip_prefix" | "ethertype">): string | false {
  const { remote_ip_prefix: prefix, ethertype } = rule;
  return !!prefix && ethertype !== `IPv${ipVersionOf(prefix)}` && `must be an ${ethertype} range, as ethertype says`;
}

/** The takeover scope in which a rule set takes over the rules that other resources delete. */
export const rulesOfGroup = (groupId: string): string => `the rules of ${groupId}`;
