data "openstack_networking_network_v2" "app" {
  name = "app"
}

data "openstack_networking_port_v2" "database" {
  network_id = data.openstack_networking_network_v2.app.id
  fixed_ip   = "10.0.1.20"
}
