data "openstack_containerinfra_cluster_v1" "apps" {
  name = "apps"
}
