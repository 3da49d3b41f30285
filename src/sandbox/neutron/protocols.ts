import type { Rule, Standard } from "./rows.ts";

// biome-ignore format: a table reads better packed
const NUMBERS = new Map(Object.entries({
  ah: 51, dccp: 33, egp: 8, esp: 50, gre: 47, hopopt: 0, icmp: 1, icmpv6: 58, igmp: 2, ip: 0, ipip: 4,
  "ipv6-encap": 41, "ipv6-frag": 44, "ipv6-icmp": 58, "ipv6-nonxt": 59, "ipv6-opts": 60, "ipv6-route": 43,
  ospf: 89, pgm: 113, rsvp: 46, sctp: 132, tcp: 6, udp: 17, udplite: 136, vrrp: 112,
}));

export const PROTOCOL_NAMES = [...NUMBERS.keys()];

export type Match = Omit<Rule, keyof Standard>;

export function protocolNumber(protocol: string): number {
  return NUMBERS.get(protocol) ?? Number(protocol);
}

/** Two rules with one key are duplicates. */
export function ruleKey(rule: Match): string {
  const everywhere = ["0.0.0.0/0", "::/0"].includes(rule.remote_ip_prefix ?? "");
  return JSON.stringify([
    rule.security_group_id,
    rule.direction,
    rule.ethertype,
    rule.protocol && protocolNumber(rule.protocol),
    rule.port_range_min,
    rule.port_range_max,
    everywhere ? null : rule.remote_ip_prefix,
    rule.remote_group_id,
    rule.remote_address_group_id,
  ]);
}
