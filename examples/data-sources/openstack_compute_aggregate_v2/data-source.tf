data "openstack_compute_aggregate_v2" "gpu" {
  name = "gpu"
}
