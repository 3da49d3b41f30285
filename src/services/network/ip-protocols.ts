const NUMBERS = new Map(
  Object.entries({
    ah: 51,
    dccp: 33,
    egp: 8,
    esp: 50,
    gre: 47,
    hopopt: 0,
    icmp: 1,
    icmpv6: 58,
    igmp: 2,
    ip: 0,
    ipip: 4,
    "ipv6-encap": 41,
    "ipv6-frag": 44,
    "ipv6-icmp": 58,
    "ipv6-nonxt": 59,
    "ipv6-opts": 60,
    "ipv6-route": 43,
    ospf: 89,
    pgm: 113,
    rsvp: 46,
    sctp: 132,
    tcp: 6,
    udp: 17,
    udplite: 136,
    vrrp: 112,
  }),
);

function protocolNumber(protocol: string): number | undefined {
  return /^\d{1,3}$/.test(protocol) && Number(protocol) <= 255 ? Number(protocol) : NUMBERS.get(protocol.toLowerCase());
}

/** Neutron stores it as no protocol. */
const isAny = (protocol: string): boolean => ["any", ""].includes(protocol.toLowerCase());

export function checkProtocol(protocol: string): string | undefined {
  return protocolNumber(protocol) === undefined && !isAny(protocol)
    ? 'must be a name such as "tcp", or a number from 0 to 255'
    : undefined;
}

export function isIcmp(protocol: string): boolean {
  return [1, 58].includes(protocolNumber(protocol) ?? -1);
}

/** Neutron stores ICMP in an IPv6 rule as ICMPv6, and refuses ICMPv6 in an IPv4 rule, so the two are one. */
export function canonicalProtocol(protocol: string): string {
  if (isAny(protocol)) return "";
  return isIcmp(protocol) ? "1" : String(protocolNumber(protocol) ?? protocol);
}
