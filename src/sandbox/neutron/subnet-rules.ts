// What makes a subnet's addressing valid, on create and on update alike.
import { block, formatAddress, overlaps } from "../core/ip.ts";
import { isAutoAddressed } from "./addresses.ts";
import { conflict, invalidInput, refused } from "./errors.ts";
import type { Network, Pool, Standard, Subnet } from "./rows.ts";

type Addressing = Omit<Subnet, keyof Standard>;

const MAX_NAMESERVERS = 5;
const MAX_HOST_ROUTES = 20;

/** The addresses that hosts can have. */
function hostRange(cidr: string): [bigint, bigint] {
  const { first, last, version } = block(cidr);
  if (last - first < 2n) return [first, last];
  return [first + 1n, version === 4 ? last - 1n : last];
}

export function defaultGateway(cidr: string): string {
  const { first, version } = block(cidr);
  return formatAddress(version === 4 ? first + 1n : first, version);
}

/** Every host address but the gateway. */
export function defaultPools(cidr: string, gateway: string | null): Pool[] {
  const [first, last] = hostRange(cidr);
  const { version } = block(cidr);
  const gap = gateway && overlaps(cidr, gateway) ? block(gateway).value : last + 1n;
  const ranges = [
    { from: first, to: gap - 1n },
    { from: gap + 1n, to: last },
  ];
  return ranges
    .filter(({ from, to }) => from <= to)
    .map(({ from, to }) => ({ start: formatAddress(from, version), end: formatAddress(to, version) }));
}

function checkVersions({ ip_version, cidr, gateway_ip, dns_nameservers, host_routes }: Addressing): void {
  const named = {
    cidr: [cidr],
    gateway_ip: gateway_ip ? [gateway_ip] : [],
    dns_nameserver: dns_nameservers,
    nexthop: host_routes.map((route) => route.nexthop),
    destination: host_routes.map((route) => route.destination),
  };
  for (const [name, values] of Object.entries(named)) {
    const wrong = values.find((value) => block(value).version !== ip_version);
    if (wrong) throw invalidInput(`${name} '${wrong}' does not match the ip_version '${ip_version}'`);
  }
}

function checkDhcp({ cidr, enable_dhcp }: Addressing): void {
  const { first, last, prefix } = block(cidr);
  if (prefix === 0) throw invalidInput("0 is not allowed as CIDR prefix length");
  if (!enable_dhcp) return;
  if (last - first < 3n)
    throw invalidInput("Subnet has a prefix length that is incompatible with DHCP service enabled");
  if (["224.0.0.0/4", "ff00::/8"].some((range) => overlaps(range, cidr))) {
    throw invalidInput("Multicast IP subnet is not supported if enable_dhcp is True");
  }
  if (overlaps("127.0.0.0/8", cidr)) throw invalidInput("Loopback IP subnet is not supported if enable_dhcp is True");
  if (first === 0n) throw invalidInput("First IP '0.0.0.0' of network is not supported if enable_dhcp is True.");
}

function checkModes(subnet: Addressing): void {
  const { ipv6_ra_mode: ra, ipv6_address_mode: mode } = subnet;
  if (!ra && !mode) return;
  if (subnet.ip_version === 4)
    throw invalidInput(`${ra ? "ipv6_ra_mode" : "ipv6_address_mode"} is not valid when ip_version is 4`);
  if (!subnet.enable_dhcp)
    throw invalidInput("ipv6_ra_mode or ipv6_address_mode cannot be set when enable_dhcp is set to False");
  if (ra && mode && ra !== mode) {
    throw invalidInput(
      `ipv6_ra_mode set to '${ra}' with ipv6_address_mode set to '${mode}' is not valid. If both attributes are set, they must be the same value`,
    );
  }
  if (isAutoAddressed(subnet) && block(subnet.cidr).prefix !== 64) {
    throw invalidInput(
      `Invalid CIDR ${subnet.cidr} for IPv6 address mode. OpenStack uses the EUI-64 address format, which requires the prefix to be /64`,
    );
  }
}

function checkPools({ cidr, gateway_ip, allocation_pools, ip_version }: Addressing): void {
  const [first, last] = hostRange(cidr);
  const gateway = gateway_ip ? block(gateway_ip).value : -1n;
  if (gateway_ip && ip_version === 4 && overlaps(cidr, gateway_ip) && (gateway < first || gateway > last)) {
    throw invalidInput("Gateway is not valid on subnet");
  }
  const pools = allocation_pools
    .map(({ start, end }) => ({ name: `${start}-${end}`, from: block(start), to: block(end) }))
    .sort((a, b) => (a.from.value < b.from.value ? -1 : 1));
  for (const [at, { name, from, to }] of pools.entries()) {
    if (from.version !== ip_version || to.version !== ip_version || from.value > to.value) {
      throw refused("InvalidAllocationPool", `The allocation pool ${name} is not valid.`);
    }
    if (from.value < first || to.value > last) {
      throw refused("OutOfBoundsAllocationPool", `The allocation pool ${name} spans beyond the subnet cidr ${cidr}.`);
    }
    const before = pools[at - 1];
    if (before && before.to.value >= from.value) {
      throw conflict(
        "OverlappingAllocationPools",
        `Found overlapping allocation pools: ${before.name} ${name} for subnet ${cidr}.`,
      );
    }
    if (from.value <= gateway && gateway <= to.value) {
      throw conflict(
        "GatewayConflictWithAllocationPools",
        `Gateway ip ${gateway_ip} conflicts with allocation pool ${name}.`,
      );
    }
  }
}

export function checkMtu({ id, mtu }: Network, subnet: Addressing): void {
  const needed = subnet.ip_version === 6 ? 1280 : 500;
  if (mtu < needed) {
    throw conflict("NetworkMTUSubnetConflict", `MTU of ${id} is not valid, subnet requires a minimum of ${needed}`);
  }
}

export function checkAddressing(subnet: Addressing): void {
  checkVersions(subnet);
  checkDhcp(subnet);
  const unable = "Unable to complete operation for subnet. The number of";
  if (subnet.dns_nameservers.length > MAX_NAMESERVERS) {
    throw refused("DNSNameServersExhausted", `${unable} DNS nameservers exceeds the limit ${MAX_NAMESERVERS}.`);
  }
  if (subnet.host_routes.length > MAX_HOST_ROUTES) {
    throw refused("HostRoutesExhausted", `${unable} host routes exceeds the limit ${MAX_HOST_ROUTES}.`);
  }
  checkModes(subnet);
  checkPools(subnet);
}
