import { scenario } from "../../support/scenario.ts";

// Upstream lacks `psk_wo`, and has another default for `auth_algorithm`.
const configuration = ({ name, cloud }) => `
  data "openstack_networking_network_v2" "external" { name = "${cloud.externalNetwork}" }
  resource "openstack_networking_network_v2" "lan" { name = "${name}" }
  resource "openstack_networking_subnet_v2" "subnet" {
    network_id = openstack_networking_network_v2.lan.id
    cidr       = "10.62.0.0/24"
  }
  resource "openstack_networking_router_v2" "router" { external_network_id = data.openstack_networking_network_v2.external.id }
  resource "openstack_networking_router_interface_v2" "interface" {
    router_id = openstack_networking_router_v2.router.id
    subnet_id = openstack_networking_subnet_v2.subnet.id
  }
  resource "openstack_vpnaas_ike_policy_v2" "ike" { auth_algorithm = "sha256" }
  resource "openstack_vpnaas_ipsec_policy_v2" "ipsec" { auth_algorithm = "sha256" }
  resource "openstack_vpnaas_endpoint_group_v2" "spare" {
    name      = "${name}-1"
    type      = "cidr"
    endpoints = ["192.168.8.0/24", "192.168.7.0/24"]
  }
  resource "openstack_vpnaas_service_v2" "service" {
    name      = "${name}-1"
    router_id = openstack_networking_router_interface_v2.interface.router_id
    subnet_id = openstack_networking_subnet_v2.subnet.id
  }
  resource "openstack_vpnaas_site_connection_v2" "site" {
    name           = "${name}-1"
    vpnservice_id  = openstack_vpnaas_service_v2.service.id
    ikepolicy_id   = openstack_vpnaas_ike_policy_v2.ike.id
    ipsecpolicy_id = openstack_vpnaas_ipsec_policy_v2.ipsec.id
    peer_address   = "198.51.100.1"
    peer_id        = "198.51.100.1"
    peer_cidrs     = ["192.168.8.0/24", "192.168.7.0/24"]
    psk            = "step 1"
    mtu            = 1401
    dpd {
      action   = "restart"
      interval = 21
      timeout  = 100
    }
  }`;

scenario("a plain VPN", {
  needs: ["real", "extension:vpnaas"],
  steps: [{ hcl: configuration }],
});
