import { scenario } from "../../support/scenario.ts";

// Upstream has no agents, and can neither take a peer from a speaker nor add a route to a port.
const configuration = (name, n) => `
  resource "openstack_networking_network_v2" "external" {
    name     = "${name}"
    external = true
  }
  resource "openstack_networking_bgp_peer_v2" "open" {
    peer_ip   = "192.0.2.1"
    remote_as = 64513
  }
  resource "openstack_networking_bgp_peer_v2" "signed" {
    name      = "${name}-${n}"
    peer_ip   = "192.0.2.2"
    remote_as = 64514
    auth_type = "md5"
    password  = "step ${n}"
  }
  resource "openstack_networking_bgp_speaker_v2" "bare" { local_as = 64511 }
  resource "openstack_networking_bgp_speaker_v2" "speaker" {
    name                      = "${name}-${n}"
    local_as                  = 64512
    advertise_tenant_networks = ${n === 1}
    networks                  = [openstack_networking_network_v2.external.id]
    peers                     = [openstack_networking_bgp_peer_v2.open.id${n === 1 ? "" : ", openstack_networking_bgp_peer_v2.signed.id"}]
  }
  resource "openstack_networking_network_v2" "lan" { name = "${name}-lan" }
  resource "openstack_networking_port_v2" "port" { network_id = openstack_networking_network_v2.lan.id }
  resource "openstack_networking_router_v2" "router" { name = "${name}" }
  resource "openstack_bgpvpn_v2" "vpn" {
    name           = "${name}-${n}"
    route_targets  = ["64512:${n}"]
    export_targets = ["64512:1${n}"]
    local_pref     = ${n}0
  }
  resource "openstack_bgpvpn_router_associate_v2" "routed" {
    bgpvpn_id              = openstack_bgpvpn_v2.vpn.id
    router_id              = openstack_networking_router_v2.router.id
    advertise_extra_routes = ${n === 1}
  }
  resource "openstack_bgpvpn_port_associate_v2" "attached" {
    bgpvpn_id           = openstack_bgpvpn_v2.vpn.id
    port_id             = openstack_networking_port_v2.port.id
    advertise_fixed_ips = ${n === 1}
  }`;

scenario("plain BGP", {
  needs: ["real", "admin", "extension:bgp", "extension:bgpvpn-routes-control"],
  steps: [1, 2].map((n) => ({ hcl: ({ name }) => configuration(name, n) })),
});
