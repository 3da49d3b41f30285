resource "openstack_compute_servergroup_v2" "database" {
  name     = "database"
  policies = ["anti-affinity"]

  rules {
    max_server_per_host = 2
  }
}
