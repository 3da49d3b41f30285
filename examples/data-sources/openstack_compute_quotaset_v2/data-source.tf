data "openstack_compute_quotaset_v2" "analytics" {
  project_id = "5f0c1d9e8a7b4c6d9e2f3a4b5c6d7e8f"
}
