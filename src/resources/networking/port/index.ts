import { networks, type Port, ports, securityGroups } from "../../../api/network.ts";
import type { Query } from "../../../cloud/connection.ts";
import { canonicalAddress, ipAddress } from "../../../kit/addresses.ts";
import { idList } from "../../../kit/id-list.ts";
import { lookup } from "../../../kit/lookup.ts";
import { within } from "../../../kit/members.ts";
import { description, name, neutronTimeouts, qosPolicyId, sorting, sortQuery, tenantId } from "../../../kit/neutron.ts";
import { neutronTags } from "../../../kit/neutron-tags.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { lowerCase } from "../../../kit/text-fields.ts";
import { valueSpecs } from "../../../kit/value-specs.ts";
import { plainRegion } from "../../../schema/definition.ts";
import { bool, ref, string } from "../../../schema/field.ts";
import type { State } from "../../../schema/inferred.ts";
import { binding } from "./binding.ts";
import { dhcpOption, dhcpOptions, dhcpOptionsOf } from "./dhcp-options.ts";
import { fixedIps } from "./fixed-ips.ts";
import { addressPairs, groups, ownMac } from "./security.ts";

export const port = restResource("openstack_networking_port_v2", ports, {
  doc: "A connection to a network, with its addresses and security groups.",
  fields: {
    name,
    description,
    tenant_id: tenantId,
    network_id: ref(networks, "The network that it is on.").required().forceNew(),
    admin_state_up: bool("Whether it passes traffic.").auto(),
    mac_address: ownMac,
    device_owner: string("The kind of device that uses it, such as `compute:nova`.").auto().forceNew(),
    device_id: string("The id of the device that uses it.").auto().forceNew(),
    port_security_enabled: bool("Whether security groups and anti-spoofing apply to it.").auto(),
    qos_policy_id: qosPolicyId,
    dns_name: string("Its host name in the cloud's DNS.").canonical(lowerCase).auto(),
    dns_assignment: string("The host name, address and full name of each of its DNS records.")
      .map()
      .list()
      .unordered()
      .computed()
      .follows("dns_name", "fixed_ip", "no_fixed_ip"),
  },
  // Ports that a back end never binds, such as those of some virtual addresses, stay N/A.
  ready: ["ACTIVE", "DOWN", "N/A"],
  timeouts: neutronTimeouts,
})
  .with(fixedIps)
  .with(groups)
  .with(addressPairs)
  .with(dhcpOptions)
  .with(binding)
  .with(neutronTags(ports))
  .with(valueSpecs);

const filters = [
  "name",
  "description",
  "admin_state_up",
  "network_id",
  "tenant_id",
  "device_owner",
  "device_id",
  "mac_address",
  "dns_name",
  "tags",
] as const;

const ownFilters = {
  region: plainRegion,
  project_id: string("The project that owns it."),
  status: string("Its status, such as `ACTIVE`."),
  fixed_ip: ipAddress("One of its addresses.").local(),
  security_group_ids: ref(securityGroups, "Security groups, of which it has at least one.").set().local(),
};
type Filters = State<typeof ownFilters>;

const query = ({ fixed_ip }: Filters): Query => ({ fixed_ips: fixed_ip && `ip_address=${canonicalAddress(fixed_ip)}` });

function refine(rows: Port[], { want: { fixed_ip, security_group_ids } }: { want: Filters }): Port[] {
  return rows.filter(
    (row) =>
      (!fixed_ip || row.fixed_ips.some((ip) => canonicalAddress(ip.ip_address) === canonicalAddress(fixed_ip))) &&
      (security_group_ids.length === 0 || within(row.security_groups, security_group_ids).length > 0),
  );
}

export const portLookup = lookup(port, {
  doc: "Finds one port.",
  filters,
  outputs: [
    "allowed_address_pairs",
    "all_fixed_ips",
    "all_security_group_ids",
    "all_tags",
    "binding",
    "dns_assignment",
  ],
  fields: { ...ownFilters, port_id: ref(ports, "Its id.").api("id"), extra_dhcp_option: dhcpOption.list().computed() },
  query,
  refine,
  read: (row) => ({ extra_dhcp_option: dhcpOptionsOf(row) }),
});

export const portIds = idList("openstack_networking_port_ids_v2", port, {
  doc: "Lists the ids of the ports that match.",
  filters,
  fields: { ...ownFilters, ...sorting },
  separator: "",
  query: (want) => ({ ...query(want), ...sortQuery(want) }),
  refine,
});
