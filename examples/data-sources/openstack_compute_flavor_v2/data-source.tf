data "openstack_compute_flavor_v2" "small" {
  vcpus = 1
  ram   = 2048
}
