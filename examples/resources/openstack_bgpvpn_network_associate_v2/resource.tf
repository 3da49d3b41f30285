resource "openstack_bgpvpn_v2" "wan" {
  name          = "wan"
  route_targets = ["64512:100"]
}

resource "openstack_networking_network_v2" "app" {
  name = "app"
}

resource "openstack_bgpvpn_network_associate_v2" "app" {
  bgpvpn_id  = openstack_bgpvpn_v2.wan.id
  network_id = openstack_networking_network_v2.app.id
}
