resource "openstack_networking_floatingip_v2" "web" {
  pool        = "public"
  description = "www.example.com"
}

output "address" {
  value = openstack_networking_floatingip_v2.web.address
}
