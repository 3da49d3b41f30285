import { externalNetworkId, ownExternalNetwork, qosPolicy } from "../../scenarios/network/support.ts";
import { scenario } from "../../support/scenario.ts";

const routerAndGroup = (name, description, gateway) => `
  resource "openstack_networking_router_v2" "router" {
    name                = "${name}"
    description         = "${description}"
    external_network_id = ${JSON.stringify(gateway)}
  }
  resource "openstack_networking_secgroup_v2" "group" {
    name        = "${name}"
    description = "${description}"
  }
  data "openstack_networking_router_v2" "router_found" { router_id = openstack_networking_router_v2.router.id }
  data "openstack_networking_secgroup_v2" "group_found" { secgroup_id = openstack_networking_secgroup_v2.group.id }`;

scenario("a plain router and group, changed and looked up", {
  given: async (context) => ({ externalId: await externalNetworkId(context) }),
  steps: [
    { hcl: ({ name }) => routerAndGroup(name, "first", null) },
    { hcl: ({ name, externalId }) => routerAndGroup(name, "second", externalId) },
  ],
});

const gateway = ({ name, externalId, roomy, policy }, description) => `
  resource "openstack_networking_router_v2" "router" {
    name                   = "${name}"
    description            = "${description}"
    distributed            = true
    external_network_id    = "${externalId}"
    external_qos_policy_id = "${policy}"
    enable_snat            = false
    external_fixed_ip {
      subnet_id  = "${roomy}"
      ip_address = "198.51.100.10"
    }
  }`;

scenario("a plain gateway with every setting", {
  needs: ["admin"],
  given: async (context) => ({ policy: await qosPolicy(context), ...(await ownExternalNetwork(context)) }),
  steps: [{ hcl: (given) => gateway(given, "first") }, { hcl: (given) => gateway(given, "second") }],
});

const ipv6 = ({ name }) => `
  resource "openstack_networking_network_v2" "net" { name = "${name}" }
  resource "openstack_networking_subnet_v2" "subnet" {
    network_id        = openstack_networking_network_v2.net.id
    cidr              = "fd00:1::/64"
    ip_version        = 6
    ipv6_address_mode = "dhcpv6-stateful"
    ipv6_ra_mode      = "dhcpv6-stateful"
  }
  resource "openstack_networking_port_v2" "port" { network_id = openstack_networking_subnet_v2.subnet.network_id }
  data "openstack_networking_port_ids_v2" "ports" { mac_address = openstack_networking_port_v2.port.mac_address }`;

scenario("a plain IPv6 subnet with a port", { steps: [{ hcl: ipv6 }] });
