resource "openstack_bgpvpn_v2" "wan" {
  name          = "wan"
  route_targets = ["64512:100"]
}

resource "openstack_networking_network_v2" "app" {
  name = "app"
}

resource "openstack_networking_subnet_v2" "app" {
  network_id = openstack_networking_network_v2.app.id
  cidr       = "10.0.0.0/24"
}

resource "openstack_networking_port_v2" "gateway" {
  network_id = openstack_networking_subnet_v2.app.network_id
}

resource "openstack_bgpvpn_port_associate_v2" "gateway" {
  bgpvpn_id = openstack_bgpvpn_v2.wan.id
  port_id   = openstack_networking_port_v2.gateway.id

  routes {
    type   = "prefix"
    prefix = "192.168.10.0/24"
  }
}
