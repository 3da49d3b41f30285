resource "openstack_networking_network_v2" "app" {
  name = "app"
}

resource "openstack_networking_subnet_v2" "app" {
  network_id = openstack_networking_network_v2.app.id
  cidr       = "10.0.0.0/24"
}

data "openstack_networking_network_v2" "public" {
  name = "public"
}

resource "openstack_networking_router_v2" "edge" {
  name                = "edge"
  external_network_id = data.openstack_networking_network_v2.public.id
}

resource "openstack_networking_router_interface_v2" "app" {
  router_id = openstack_networking_router_v2.edge.id
  subnet_id = openstack_networking_subnet_v2.app.id
}

resource "openstack_vpnaas_ike_policy_v2" "office" {
  name        = "office"
  ike_version = "v2"
  pfs         = "group14"
}

resource "openstack_vpnaas_ipsec_policy_v2" "office" {
  name = "office"
  pfs  = "group14"

  lifetime {
    units = "seconds"
    value = 3600
  }
}

resource "openstack_vpnaas_service_v2" "edge" {
  router_id = openstack_networking_router_interface_v2.app.router_id
  subnet_id = openstack_networking_subnet_v2.app.id
}

resource "openstack_vpnaas_site_connection_v2" "office" {
  name           = "office"
  vpnservice_id  = openstack_vpnaas_service_v2.edge.id
  ikepolicy_id   = openstack_vpnaas_ike_policy_v2.office.id
  ipsecpolicy_id = openstack_vpnaas_ipsec_policy_v2.office.id
  peer_address   = "198.51.100.7"
  peer_id        = "198.51.100.7"
  peer_cidrs     = ["192.168.10.0/24"]
  psk            = "change-me"
}
