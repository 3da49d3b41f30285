data "openstack_networking_network_v2" "public" {
  name = "public"
}

resource "openstack_networking_router_v2" "edge" {
  name                = "edge"
  external_network_id = data.openstack_networking_network_v2.public.id
}

resource "openstack_vpnaas_service_v2" "edge" {
  name      = "edge"
  router_id = openstack_networking_router_v2.edge.id
}
