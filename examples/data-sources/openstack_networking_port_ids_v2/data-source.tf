data "openstack_networking_network_v2" "app" {
  name = "app"
}

data "openstack_networking_port_ids_v2" "active" {
  network_id = data.openstack_networking_network_v2.app.id
  status     = "ACTIVE"
}

output "port_ids" {
  value = data.openstack_networking_port_ids_v2.active.ids
}
