resource "openstack_containerinfra_clustertemplate_v1" "standard" {
  name                = "standard"
  coe                 = "kubernetes"
  image               = "kubernetes"
  flavor              = "m1.small"
  master_flavor       = "m1.small"
  external_network_id = "public"
}
