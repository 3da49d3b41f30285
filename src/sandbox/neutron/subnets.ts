import { eui64, isAddress, isCidr, networkOf, overlaps } from "../core/ip.ts";
import { holderOf, isAutoAddressed } from "./addresses.ts";
import { type Attributes, type Changes, type Input, NAMED } from "./attributes.ts";
import * as check from "./checks.ts";
import { collection } from "./collection.ts";
import { isRouterInterface } from "./device-owners.ts";
import { badRequest, conflict, disallowed, invalidInput, refused } from "./errors.ts";
import type { Subnet, SubnetPool } from "./rows.ts";
import { type Context, owns } from "./state.ts";
import { takePrefix } from "./subnet-pools.ts";
import { checkAddressing, checkMtu, defaultGateway, defaultPools } from "./subnet-rules.ts";

const ipv6Mode = { check: check.oneOf("dhcpv6-stateful", "dhcpv6-stateless", "slaac"), only: "create" } as const;

const serviceType: check.Check<string> = (value) => {
  if (/^(network|compute|neutron|baremetal|manila):/.test(check.text(value))) return check.text(value);
  throw refused(
    "InvalidSubnetServiceType",
    `Subnet service type ${value} does not correspond to a valid device owner.`,
  );
};

const subnetCidr: check.Check<string> = (value) => {
  if (isAddress(value) || isCidr(value)) return networkOf(value);
  throw invalidInput(`${value} is not in a CIDR format`);
};

const attributes = {
  ...NAMED,
  network_id: { check: check.uuid, required: true, only: "create" },
  ip_version: { check: check.ipVersion, required: true, only: "create" },
  cidr: { check: check.nullable(subnetCidr), only: "create" },
  subnetpool_id: { check: check.nullable(check.uuid), only: "create" },
  use_default_subnetpool: { check: check.bool, only: "create" },
  prefixlen: { check: check.natural, only: "create" },
  gateway_ip: { check: check.nullable(check.address) },
  allocation_pools: { check: check.list(check.shape({ start: check.address, end: check.address }, {})) },
  enable_dhcp: { check: check.bool },
  ipv6_ra_mode: ipv6Mode,
  ipv6_address_mode: ipv6Mode,
  host_routes: { check: check.routes },
  dns_nameservers: { check: check.uniqueList(check.asTyped(check.address)) },
  dns_publish_fixed_ip: { check: check.bool },
  service_types: { check: check.list(serviceType) },
  segment_id: { check: check.nullable(check.uuid) },
} satisfies Attributes;

type SubnetInput = Input<typeof attributes>;

function poolFor({ db, caller }: Context, input: SubnetInput): SubnetPool | undefined {
  if (!input.use_default_subnetpool)
    return input.subnetpool_id ? db.subnetPools.find(input.subnetpool_id, caller) : undefined;
  if (input.subnetpool_id)
    throw badRequest("subnets", "subnetpool_id and use_default_subnetpool cannot both be specified");
  const pool = db.subnetPools.rows.all().find((one) => one.is_default && one.ip_version === input.ip_version);
  if (!pool) throw badRequest("subnets", `No default subnetpool found for IPv${input.ip_version}`);
  return pool;
}

function chooseCidr(ctx: Context, input: SubnetInput, pool: SubnetPool | undefined): string {
  const wanted = input.cidr ?? undefined;
  if (wanted && "prefixlen" in input) throw badRequest("subnets", "cidr and prefixlen must not be supplied together");
  if (!pool) {
    if (!wanted) throw badRequest("subnets", "a subnetpool must be specified in the absence of a cidr");
    return wanted;
  }
  if (!wanted && input.allocation_pools) {
    throw badRequest("subnets", "allocation_pools allowed only for specific subnet requests.");
  }
  if (pool.ip_version !== input.ip_version) {
    throw badRequest("subnets", `Cannot allocate IPv${input.ip_version} subnet from IPv${pool.ip_version} subnet pool`);
  }
  return takePrefix(ctx, pool, wanted, input.prefixlen);
}

/** Checks a stored subnet against the others of its network. */
function checkSiblings({ db }: Context, subnet: Subnet): void {
  const { network_id, segment_id, cidr } = subnet;
  for (const other of db.subnets.rows.by("network_id", network_id)) {
    if (other.id === subnet.id) continue;
    if (overlaps(other.cidr, cidr)) {
      throw invalidInput(`Requested subnet with cidr: ${cidr} for network: ${network_id} overlaps with another subnet`);
    }
    if (other.ip_version === subnet.ip_version && other.subnetpool_id !== subnet.subnetpool_id) {
      throw refused(
        "NetworkSubnetPoolAffinityError",
        "Subnets hosted on the same network must be allocated from the same subnet pool.",
      );
    }
    if (!other.segment_id !== !segment_id) {
      throw refused(
        "SubnetsNotAllAssociatedWithSegments",
        `All of the subnets on network '${network_id}' must either all be associated with segments or all not associated with any segment.`,
      );
    }
  }
  if (segment_id && db.segments.find(segment_id).network_id !== network_id) {
    throw refused(
      "NetworkIdsDontMatch",
      `The subnet's network id, '${network_id}', doesn't match the network_id of segment '${segment_id}'`,
    );
  }
}

export function createSubnet(ctx: Context, input: SubnetInput & { id?: string }): Subnet {
  const { db, caller } = ctx;
  const network = db.networks.find(input.network_id, caller);
  if (!owns(caller, network)) throw disallowed("create_subnet");
  const { prefixlen: _length, use_default_subnetpool: _default, ...own } = input;
  const pool = poolFor(ctx, input);
  const cidr = chooseCidr(ctx, input, pool);
  const { gateway_ip = defaultGateway(cidr), allocation_pools = [] } = input;
  const subnet = db.subnets.add({
    name: "",
    enable_dhcp: true,
    ipv6_ra_mode: null,
    ipv6_address_mode: null,
    host_routes: [],
    dns_nameservers: [],
    dns_publish_fixed_ip: false,
    service_types: [],
    segment_id: null,
    ...own,
    cidr,
    gateway_ip,
    allocation_pools: allocation_pools.length > 0 ? allocation_pools : defaultPools(cidr, gateway_ip),
    subnetpool_id: pool?.id ?? null,
  });
  checkAddressing(subnet);
  checkMtu(network, subnet);
  checkSiblings(ctx, subnet);
  for (const port of isAutoAddressed(subnet) ? db.ports.rows.by("network_id", subnet.network_id) : []) {
    const ip = { subnet_id: subnet.id, ip_address: eui64(cidr, port.mac_address) };
    if (!isRouterInterface(port)) db.ports.change(port.id, { fixed_ips: [...port.fixed_ips, ip] });
  }
  db.networks.change(subnet.network_id);
  return subnet;
}

function updateSubnet(ctx: Context, subnet: Subnet, changes: Changes<typeof attributes>): void {
  const { db } = ctx;
  const { id, cidr, gateway_ip: gateway, segment_id: segment } = subnet;
  const next = db.subnets.change(id, { ...changes, cidr });
  const holder = gateway && gateway !== next.gateway_ip ? holderOf(db, id, gateway) : undefined;
  if (holder && isRouterInterface(holder)) {
    throw conflict(
      "GatewayIpInUse",
      `Current gateway ip ${gateway} already in use by port ${holder.id}. Unable to update.`,
    );
  }
  if (segment && segment !== next.segment_id) {
    throw refused(
      "SubnetSegmentAssociationChangeNotAllowed",
      "A subnet that is associated with a segment cannot be moved to another.",
    );
  }
  checkAddressing(next);
  checkSiblings(ctx, next);
  db.networks.change(subnet.network_id);
}

export const subnets = collection({
  path: "/subnets",
  singular: "subnet",
  table: (db) => db.subnets,
  attributes,
  readOnly: ["shared", "router:external"],
  filters:
    "name network_id ip_version cidr gateway_ip enable_dhcp ipv6_ra_mode ipv6_address_mode subnetpool_id segment_id shared router:external",
  bulk: true,
  mayWrite: ({ db, caller }, subnet) => owns(caller, db.networks.find(subnet.network_id)),
  view({ db }, subnet) {
    const network = db.networks.find(subnet.network_id);
    return { ...subnet, shared: network.shared, "router:external": network["router:external"] };
  },
  adminView: ["segment_id"],
  filterOnly: ["shared"],
  create: createSubnet,
  update: updateSubnet,
  remove({ db }, subnet) {
    for (const port of db.ports.rows.by("subnet", subnet.id)) {
      if (isRouterInterface(port) || !(isAutoAddressed(subnet) || port.device_owner === "network:dhcp")) {
        throw conflict(
          "SubnetInUse",
          `Unable to complete operation on subnet ${subnet.id}: One or more ports have an IP allocation from this subnet.`,
        );
      }
      db.ports.change(port.id, { fixed_ips: port.fixed_ips.filter((ip) => ip.subnet_id !== subnet.id) });
    }
    db.subnets.rows.delete(subnet.id);
    db.networks.change(subnet.network_id);
  },
});
