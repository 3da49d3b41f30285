resource "openstack_sharedfilesystem_sharenetwork_v2" "app" {
  name              = "app"
  neutron_net_id    = openstack_networking_network_v2.app.id
  neutron_subnet_id = openstack_networking_subnet_v2.app.id
}
