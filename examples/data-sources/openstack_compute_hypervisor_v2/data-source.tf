data "openstack_compute_hypervisor_v2" "first" {
  hostname = "compute-11"
}
