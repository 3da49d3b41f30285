resource "openstack_compute_flavor_v2" "pinned" {
  name      = "pinned.large"
  ram       = 8192
  vcpus     = 4
  disk      = 40
  is_public = true

  extra_specs = {
    "hw:cpu_policy" = "dedicated"
  }
}
