data "openstack_networking_subnet_v2" "app" {
  name = "app"
}

resource "openstack_sharedfilesystem_sharenetwork_v2" "app" {
  name              = "app"
  neutron_net_id    = data.openstack_networking_subnet_v2.app.network_id
  neutron_subnet_id = data.openstack_networking_subnet_v2.app.id
}
