resource "openstack_compute_aggregate_v2" "gpu" {
  name  = "gpu"
  zone  = "hall-b"
  hosts = ["compute-11", "compute-12"]

  metadata = {
    gpu = "true"
  }
}
