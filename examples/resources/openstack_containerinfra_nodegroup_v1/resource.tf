resource "openstack_containerinfra_clustertemplate_v1" "standard" {
  name                = "standard"
  coe                 = "kubernetes"
  image               = "kubernetes"
  flavor              = "m1.small"
  master_flavor       = "m1.small"
  external_network_id = "public"
}

resource "openstack_containerinfra_cluster_v1" "apps" {
  name                = "apps"
  cluster_template_id = openstack_containerinfra_clustertemplate_v1.standard.id
  node_count          = 2
}

resource "openstack_containerinfra_nodegroup_v1" "batch" {
  name           = "batch"
  cluster_id     = openstack_containerinfra_cluster_v1.apps.id
  node_count     = 2
  max_node_count = 5
}
