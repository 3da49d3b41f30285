data "openstack_blockstorage_availability_zones_v3" "all" {}

output "zones" {
  value = data.openstack_blockstorage_availability_zones_v3.all.names
}
