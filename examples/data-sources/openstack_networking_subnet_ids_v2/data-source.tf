data "openstack_networking_subnet_ids_v2" "app" {
  name_regex = "^app-"
  tags       = ["production"]
}

output "subnet_ids" {
  value = data.openstack_networking_subnet_ids_v2.app.ids
}
