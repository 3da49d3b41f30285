# Needs: container-infra

resource "openstack_containerinfra_clustertemplate_v1" "cluster" {
  name                = "${var.name}-template"
  coe                 = "kubernetes"
  image               = "kubernetes"
  flavor              = "m1.tiny"
  master_flavor       = "m1.tiny"
  external_network_id = "public"
}

resource "openstack_containerinfra_cluster_v1" "cluster" {
  name                = "${var.name}-cluster"
  cluster_template_id = openstack_containerinfra_clustertemplate_v1.cluster.id
}

resource "openstack_containerinfra_nodegroup_v1" "cluster" {
  name       = "batch"
  cluster_id = openstack_containerinfra_cluster_v1.cluster.id
}
