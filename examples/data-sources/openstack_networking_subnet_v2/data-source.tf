data "openstack_networking_network_v2" "app" {
  name = "app"
}

data "openstack_networking_subnet_v2" "app" {
  network_id = data.openstack_networking_network_v2.app.id
  ip_version = 4
}

output "cidr" {
  value = data.openstack_networking_subnet_v2.app.cidr
}
