data "openstack_compute_servergroup_v2" "database" {
  name = "database"
}
