data "openstack_networking_router_v2" "edge" {
  name = "edge"
}

resource "openstack_networking_network_v2" "app" {
  name = "app"
}

resource "openstack_networking_subnet_v2" "app" {
  network_id = openstack_networking_network_v2.app.id
  cidr       = "10.0.1.0/24"
}

resource "openstack_networking_router_interface_v2" "app" {
  router_id = data.openstack_networking_router_v2.edge.id
  subnet_id = openstack_networking_subnet_v2.app.id
}
