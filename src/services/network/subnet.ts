import * as v from "valibot";
import { canonicalAddress, ipAddress, ipVersionOf } from "../../kit/addresses.ts";
import { idList } from "../../kit/id-list.ts";
import { lookup } from "../../kit/lookup.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { between, pattern, patternTest } from "../../kit/text-fields.ts";
import { valueSpecs } from "../../kit/value-specs.ts";
import { block, bool, int, ref, string } from "../../schema/field.ts";
import { privateEntry } from "../../schema/private-state.ts";
import { extension, networks, segments, subnetPools, subnets } from "./api.ts";
import { blockingPorts, description, name, neutronTimeouts, sorting, sortQuery, tenantId } from "./common.ts";
import { routeFields } from "./route-fields.ts";
import { addressing, addressingInputs, pool } from "./subnet-addressing.ts";
import { neutronTags } from "./tags.ts";
import { neutronUsage } from "./usage.ts";

const ipv6Modes = ["slaac", "dhcpv6-stateful", "dhcpv6-stateless"] as const;
const raMode = string("How router advertisements are sent.")
  .oneOf(...ipv6Modes)
  .auto()
  .forceNew();
const nameServer = ipAddress("The DNS servers that hosts are given.");
const serviceType = string("The device owners, such as `compute:nova`, that may take its addresses.");

/** A configuration named the pool, as opposed to the cloud choosing it. */
const poolWasGiven = privateEntry("pool was given", v.boolean());

export const subnet = restResource("openstack_networking_subnet_v2", subnets, {
  doc: "A range of addresses on a network.",
  usage: neutronUsage("subnet"),
  fields: {
    name,
    description,
    tenant_id: tenantId,
    network_id: ref(networks, "The network that it is on.").required().forceNew(),
    ...addressingInputs,
    prefix_length: int("The size to take from the subnet pool.")
      .check(between(0, 128))
      .api("prefixlen")
      .notReadBack()
      .whenEmpty({ zero: "unset" })
      .forceNew()
      .conflicts("cidr")
      .requires("subnetpool_id"),
    subnetpool_id: ref(subnetPools, "The subnet pool to take its addresses from.")
      .whenEmpty({ omitted: "keeps" })
      .forceNew(),
    dns_nameservers: nameServer
      .list()
      .check((servers) =>
        new Set(servers.map(canonicalAddress)).size < servers.length ? "names a server twice" : undefined,
      ),
    // A cloud without the extension refuses the key even when it is false.
    dns_publish_fixed_ip: bool("Whether its addresses are published in DNS.")
      .whenEmpty({ zero: "unset" })
      .needs(extension("subnet-dns-publish-fixed-ip")),
    ipv6_address_mode: string("How hosts get IPv6 addresses.")
      .oneOf(...ipv6Modes)
      .auto()
      .forceNew(),
    ipv6_ra_mode: raMode,
    segment_id: ref(segments, "The network segment that it is on. Neutron can set it once, and never clear it.")
      .whenEmpty({ omitted: "keeps", stored: "zero" })
      .needs(extension("segment")),
    service_types: serviceType.list().unordered().auto().whenEmpty({ zero: "clears" }),
  },
  timeouts: neutronTimeouts,
  blockers: ({ cloud, id, prior }) =>
    blockingPorts(cloud, { network_id: prior.network_id }, (port) => port.fixed_ips.some((ip) => ip.subnet_id === id)),
})
  .with(addressing)
  .with(neutronTags(subnets))
  .with(valueSpecs)
  .override((base) => ({
    plan(draft) {
      base.plan(draft);
      // The pool may be deleted in this apply, which only a new subnet allows.
      if (poolWasGiven.get(draft.privateState) && !draft.config.subnetpool_id) draft.set("subnetpool_id", undefined);
      // Not a rule, since `converge` need not repeat the version of a subnet that exists.
      const [{ cidr }, version] = [draft.config, draft.planned("ip_version")];
      if (typeof cidr === "string" && typeof version === "number" && ipVersionOf(cidr) !== version) {
        draft.refuse("ip_version", `must be ${ipVersionOf(cidr)} for the cidr ${cidr}`);
      }
    },
    finish(op) {
      if (op.want.subnetpool_id) poolWasGiven.set(op.privateState, true);
      return base.finish(op);
    },
  }))
  .findBy([["name"], ["network_id", "cidr"]]);

const filters = [
  "name",
  "description",
  "network_id",
  "tenant_id",
  "ip_version",
  "gateway_ip",
  "cidr",
  "ipv6_address_mode",
  "segment_id",
  "subnetpool_id",
] as const;
const ownFilters = {
  dhcp_enabled: bool("Whether it has DHCP.").api("enable_dhcp"),
  dns_publish_fixed_ip: bool("Whether its addresses are published in DNS."),
  ipv6_ra_mode: raMode,
};

export const subnetLookup = lookup(subnet, {
  doc: "Finds one subnet.",
  filters: [...filters, "tags"],
  outputs: [...filters, "enable_dhcp", "all_tags"],
  fields: {
    ...ownFilters,
    subnet_id: ref(subnets, "Its id.").api("id").auto(),
    allocation_pools: pool.list().computed(),
    dns_nameservers: nameServer.set().computed(),
    service_types: serviceType.set().computed(),
    host_routes: block("The routes that hosts are given.", routeFields).list().computed(),
  },
});

export const subnetIds = idList("openstack_networking_subnet_ids_v2", subnet, {
  doc: "Lists the ids of the subnets that match.",
  filters: [...filters, "tags"],
  fields: { ...ownFilters, ...sorting, name_regex: pattern("A pattern that its name contains.").conflicts("name") },
  separator: ",",
  query: sortQuery,
  refine(rows, { want }) {
    const matches = patternTest(want.name_regex);
    return want.name_regex ? rows.filter((row) => row.name && matches(row.name)) : rows;
  },
});
