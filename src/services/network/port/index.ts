import { restResource } from "../../../kit/rest-resource.ts";
import { lowerCase } from "../../../kit/text-fields.ts";
import { valueSpecs } from "../../../kit/value-specs.ts";
import { bool, ref, string } from "../../../schema/field.ts";
import { extension, networks, ports } from "../api.ts";
import { description, name, neutronTimeouts, qosPolicyId, tenantId } from "../common.ts";
import { neutronTags } from "../tags.ts";
import { neutronUsage } from "../usage.ts";
import { addressPairs } from "./address-pairs.ts";
import { binding } from "./binding.ts";
import { dhcpOptions } from "./dhcp-options.ts";
import { fixedIps } from "./fixed-ips.ts";
import { allGroups, groups, ownMac } from "./security.ts";

/** The device owners of ports that a service made, or has taken over. */
const SERVICE_OWNERS = { Neutron: /^(network|neutron):/i, Manila: /^manila:/i, Octavia: /^octavia$/i };

export const port = restResource("openstack_networking_port_v2", ports, {
  doc: "A connection to a network, with its addresses and security groups.",
  usage: neutronUsage("port"),
  fields: {
    name,
    description,
    tenant_id: tenantId,
    network_id: ref(networks, "The network that it is on.").required().forceNew(),
    admin_state_up: bool("Whether it passes traffic.").auto(),
    mac_address: ownMac,
    device_owner: string("The kind of device that uses it, such as `compute:nova`.").auto().forceNew(),
    device_id: string("The id of the device that uses it.").auto().forceNew(),
    qos_policy_id: qosPolicyId,
    dns_name: string("Its host name in the cloud's DNS.")
      .needs(extension("dns-integration"))
      .canonical(lowerCase)
      .auto(),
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
  managedBy: ({ row }) =>
    Object.entries(SERVICE_OWNERS).find(([, owner]) => owner.test(String(row?.device_owner)))?.[0],
})
  .with(fixedIps)
  .with(groups)
  .with(allGroups)
  .with(addressPairs)
  .with(dhcpOptions)
  .with(binding)
  .with(neutronTags(ports))
  .with(valueSpecs);
