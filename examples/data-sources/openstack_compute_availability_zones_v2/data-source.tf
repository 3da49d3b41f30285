data "openstack_compute_availability_zones_v2" "all" {}

output "zones" {
  value = data.openstack_compute_availability_zones_v2.all.names
}
