resource "openstack_compute_flavor_v2" "large" {
  name  = "analytics.large"
  ram   = 65536
  vcpus = 16
  disk  = 40
}

resource "openstack_compute_flavor_access_v2" "analytics" {
  flavor_id = openstack_compute_flavor_v2.large.id
  tenant_id = "5f0c1d9e8a7b4c6d9e2f3a4b5c6d7e8f"
}
