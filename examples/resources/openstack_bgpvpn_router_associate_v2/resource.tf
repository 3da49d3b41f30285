resource "openstack_bgpvpn_v2" "wan" {
  name          = "wan"
  route_targets = ["64512:100"]
}

resource "openstack_networking_router_v2" "edge" {
  name = "edge"
}

resource "openstack_bgpvpn_router_associate_v2" "edge" {
  bgpvpn_id = openstack_bgpvpn_v2.wan.id
  router_id = openstack_networking_router_v2.edge.id
}
