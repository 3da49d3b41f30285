data "openstack_containerinfra_nodegroup_v1" "batch" {
  cluster_id = "apps"
  name       = "batch"
}
