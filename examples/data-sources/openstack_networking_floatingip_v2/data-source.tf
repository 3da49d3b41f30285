data "openstack_networking_floatingip_v2" "web" {
  address = "203.0.113.10"
}

output "port_id" {
  value = data.openstack_networking_floatingip_v2.web.port_id
}
