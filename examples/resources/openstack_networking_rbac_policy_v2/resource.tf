resource "openstack_networking_network_v2" "services" {
  name = "services"
}

resource "openstack_networking_rbac_policy_v2" "for_team" {
  object_type   = "network"
  object_id     = openstack_networking_network_v2.services.id
  action        = "access_as_shared"
  target_tenant = "5f0c1e7a9b3d4c62a8e4d1b07c93f2a6"
}
