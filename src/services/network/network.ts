import type { Body } from "../../cloud/rest/collection.ts";
import { canonicalPrefix, ipPrefix } from "../../kit/addresses.ts";
import { lookup } from "../../kit/lookup.ts";
import { part } from "../../kit/part.ts";
import { plainBody } from "../../kit/plain.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { valueSpecs } from "../../kit/value-specs.ts";
import { block, bool, int, ref, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import { isBlank, NOT_READ } from "../../schema/values.ts";
import { extension, networks, subnets } from "./api.ts";
import { blockingPorts, description, dnsDomain, name, neutronTimeouts, qosPolicyId, tenantId } from "./common.ts";
import { neutronTags } from "./tags.ts";
import { networkUsage } from "./usage.ts";

const segment = {
  physical_network: string("The physical network that carries it.")
    .api("provider:physical_network")
    .whenEmpty({ omitted: "keeps" }),
  network_type: string("Such as `flat`, `vlan` or `vxlan`.")
    .api("provider:network_type")
    .whenEmpty({ omitted: "keeps" }),
  segmentation_id: int("The VLAN or tunnel id.").api("provider:segmentation_id").auto().whenEmpty({ zero: "unset" }),
};

/** One segment goes in the network's own keys: only there can its id be changed later. */
function segmentsBody(segments: State<typeof segment>[]): Body | undefined {
  const bodies = segments.map((each) => plainBody(segment, each)).filter((body) => !isBlank(body));
  return bodies.length > 1 ? { segments: bodies } : bodies[0];
}

const providerSegments = part(networks, {
  fields: { segments: block("What carries the network. Only an administrator sets or sees it.", segment).set().auto() },
  createBody: ({ want }) => segmentsBody(want.segments),
  updateBody: ({ want }, row) =>
    Object.fromEntries(Object.entries(segmentsBody(want.segments) ?? {}).filter(([key, value]) => row[key] !== value)),
  read: (row) => ({
    segments:
      (row.segments ?? (row["provider:network_type"] ? [row] : undefined))?.map((each) => ({
        physical_network: each["provider:physical_network"],
        network_type: each["provider:network_type"],
        segmentation_id: each["provider:segmentation_id"],
      })) ?? NOT_READ,
  }),
});

const transparentVlan = bool("Whether it carries VLAN-tagged frames.").api("vlan_transparent");
const vlanTransparency = part(networks, {
  fields: { transparent_vlan: transparentVlan.auto().needs(extension("vlan-transparent")).forceNew() },
  // A cloud without the extension refuses the key even when it is false.
  createBody: ({ want }) => (want.transparent_vlan ? { vlan_transparent: true } : undefined),
  read: (row) => ({ transparent_vlan: "vlan_transparent" in row ? row.vlan_transparent === true : NOT_READ }),
});

const zoneHint = string("The availability zones to place its DHCP agents in.");

export const network = restResource("openstack_networking_network_v2", networks, {
  doc: "An isolated layer 2 network.",
  usage: networkUsage,
  fields: {
    name,
    description,
    tenant_id: tenantId,
    admin_state_up: bool("Whether it carries traffic.").auto(),
    shared: bool("Whether every project may use it.").auto(),
    external: bool("Whether routers can use it as their gateway.").api("router:external").auto(),
    availability_zone_hints: zoneHint.set().auto().forceNew(),
    port_security_enabled: bool("Whether its new ports have port security.").auto(),
    mtu: int("The largest packet, in bytes.").auto().whenEmpty({ zero: "unset" }),
    dns_domain: dnsDomain,
    qos_policy_id: qosPolicyId,
  },
  ready: ["ACTIVE", "DOWN"],
  timeouts: neutronTimeouts,
  blockers: ({ cloud, id }) => blockingPorts(cloud, { network_id: id }, (port) => port.network_id === id),
})
  .with(vlanTransparency)
  .with(providerSegments)
  .with(neutronTags(networks))
  .with(valueSpecs);

export const networkLookup = lookup(network, {
  doc: "Finds one network.",
  filters: ["name", "description", "tenant_id", "external", "mtu", "tags"],
  outputs: ["segments", "dns_domain", "all_tags"],
  fields: {
    network_id: ref(networks, "Its id.").api("id"),
    status: string("Its status, such as `ACTIVE`."),
    transparent_vlan: transparentVlan,
    matching_subnet_cidr: ipPrefix("The CIDR of one of its subnets.").providerOnly(),
    admin_state_up: string('Whether it carries traffic: `"true"` or `"false"`.').computed(),
    shared: string('Whether every project may use it: `"true"` or `"false"`.').computed(),
    availability_zone_hints: zoneHint.list().computed(),
    subnets: ref(subnets, "The ids of its subnets.").list().computed(),
  },
  async refine(rows, { cloud, want }) {
    if (!want.matching_subnet_cidr) return rows;
    const cidr = canonicalPrefix(want.matching_subnet_cidr);
    const matching = (await cloud.list(subnets, { cidr })).filter((subnet) => canonicalPrefix(subnet.cidr) === cidr);
    const owners = new Set(matching.map((subnet) => subnet.network_id));
    return rows.filter((row) => owners.has(row.id));
  },
});
