// Hands out the fixed addresses of ports.
import { block, eui64, formatAddress, overlaps } from "../core/ip.ts";
import { isRouterInterface } from "./device-owners.ts";
import { conflict, invalidInput, refused } from "./errors.ts";
import type { FixedIp, Port, Subnet } from "./rows.ts";
import type { Context, NeutronState } from "./state.ts";

type Holder = Pick<Port, "network_id" | "mac_address" | "device_owner" | "fixed_ips">;

/** Whether ports derive their address from their MAC. */
export function isAutoAddressed(subnet: Pick<Subnet, "ipv6_address_mode" | "ipv6_ra_mode">): boolean {
  return [subnet.ipv6_address_mode, subnet.ipv6_ra_mode].some(
    (mode) => mode === "slaac" || mode === "dhcpv6-stateless",
  );
}

export function holderOf(db: NeutronState, subnetId: string, address: string): Port | undefined {
  return db.ports.rows.first("address", `${subnetId} ${address}`);
}

function isUsable(subnet: Subnet, address: string, port: Holder): boolean {
  if (!overlaps(subnet.cidr, address)) return false;
  const { first, last, version, prefix } = block(subnet.cidr);
  const { value } = block(address);
  if (version === 6) return value !== first || isRouterInterface(port);
  return prefix > 30 || (value !== first && value !== last);
}

function subnetFor({ db }: Context, subnets: Subnet[], wanted: Partial<FixedIp>, port: Holder): Subnet {
  const { subnet_id, ip_address } = wanted;
  if (subnets.length === 0) throw invalidInput("IP allocation requires subnets for network");
  if (!subnet_id) {
    if (!ip_address) throw invalidInput("IP allocation requires subnet_id or ip_address");
    const found = subnets.find((subnet) => isUsable(subnet, ip_address, port));
    if (found) return found;
    throw refused(
      "InvalidIpForNetwork",
      `IP address ${ip_address} is not a valid IP for any of the subnets on the specified network.`,
    );
  }
  const subnet = db.subnets.find(subnet_id);
  if (!subnets.includes(subnet)) {
    throw invalidInput(
      `Failed to create port on network ${port.network_id}, because fixed_ips included invalid subnet ${subnet_id}`,
    );
  }
  if (ip_address && !isUsable(subnet, ip_address, port)) {
    throw refused("InvalidIpForSubnet", `IP address ${ip_address} is not a valid IP for the specified subnet.`);
  }
  return subnet;
}

/** Goes on from the last address handed out, so that filling a subnet takes linear time. */
function nextFree(db: NeutronState, subnet: Subnet, isFree: (ip: FixedIp) => boolean): FixedIp | undefined {
  const cursor = BigInt(db.cursors.get(subnet.id) ?? 0);
  for (const from of [cursor, 0n]) {
    for (const pool of subnet.allocation_pools) {
      const end = block(pool.end).value;
      let value = block(pool.start).value;
      if (value < from) value = from;
      for (; value <= end; value++) {
        const ip = { subnet_id: subnet.id, ip_address: formatAddress(value, subnet.ip_version) };
        if (!isFree(ip)) continue;
        db.cursors.set(subnet.id, String(value + 1n));
        return ip;
      }
    }
  }
  return undefined;
}

/** Subnets that name the port's owner come before those open to all. */
function eligibleSubnets({ db }: Context, port: Holder): Subnet[] {
  const all = db.subnets.rows.by("network_id", port.network_id);
  const eligible = [
    ...all.filter((subnet) => subnet.service_types.includes(port.device_owner)),
    ...all.filter((subnet) => subnet.service_types.length === 0),
  ];
  if (all.length > 0 && eligible.length === 0) {
    throw refused(
      "IpAddressGenerationFailureNoMatchingSubnet",
      `No valid service subnet for the given device owner, network ${port.network_id}, service type ${port.device_owner}.`,
    );
  }
  return eligible;
}

/** Returns the port's addresses after this request. If none are requested, it gets one of each IP version. */
export function assignAddresses(ctx: Context, port: Holder, requests: Partial<FixedIp>[] | undefined): FixedIp[] {
  const { db } = ctx;
  const subnets = eligibleSubnets(ctx, port);
  const router = isRouterInterface(port);
  const assigned: FixedIp[] = [];
  const among = (ips: FixedIp[], ip: FixedIp): boolean =>
    ips.some((other) => other.subnet_id === ip.subnet_id && other.ip_address === ip.ip_address);
  const isFree = (ip: FixedIp): boolean =>
    !among(assigned, ip) && (among(port.fixed_ips, ip) || !holderOf(db, ip.subnet_id, ip.ip_address));
  const takeFrom = (choices: Subnet[]): void => {
    for (const subnet of choices) {
      const ip =
        port.fixed_ips.find((held) => held.subnet_id === subnet.id && isFree(held)) ?? nextFree(db, subnet, isFree);
      if (!ip) continue;
      assigned.push(ip);
      return;
    }
    throw conflict("IpAddressGenerationFailure", `No more IP addresses available on network ${port.network_id}.`);
  };

  const resolved = (requests ?? []).map((requested) => ({
    ...requested,
    subnet: subnetFor(ctx, subnets, requested, port),
  }));
  for (const { subnet, ip_address } of resolved) {
    if (!ip_address) continue;
    const ip = { subnet_id: subnet.id, ip_address };
    if (
      isAutoAddressed(subnet) &&
      !router &&
      !among(port.fixed_ips, ip) &&
      ip_address !== eui64(subnet.cidr, port.mac_address)
    ) {
      throw refused(
        "AllocationOnAutoAddressSubnet",
        `IPv6 address ${ip_address} cannot be directly assigned to a port on subnet ${subnet.id} as the subnet is configured for automatic addresses`,
      );
    }
    if (!isFree(ip))
      throw conflict("IpAddressAlreadyAllocated", `IP address ${ip_address} already allocated in subnet ${subnet.id}`);
    assigned.push(ip);
  }
  for (const { subnet, ip_address } of resolved) {
    if (!ip_address && (router || !isAutoAddressed(subnet))) takeFrom([subnet]);
  }
  for (const version of requests ? [] : [4, 6]) {
    const choices = subnets.filter((subnet) => subnet.ip_version === version && !isAutoAddressed(subnet));
    if (choices.length > 0) takeFrom(choices);
  }
  for (const subnet of router ? [] : subnets.filter(isAutoAddressed)) {
    if (assigned.some((ip) => ip.subnet_id === subnet.id)) continue;
    assigned.push({ subnet_id: subnet.id, ip_address: eui64(subnet.cidr, port.mac_address) });
  }
  // Neutron answers in the order of its table, not of the request.
  return assigned.sort((a, b) => (a.ip_address < b.ip_address ? -1 : 1));
}
