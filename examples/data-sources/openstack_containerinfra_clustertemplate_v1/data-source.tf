data "openstack_containerinfra_clustertemplate_v1" "standard" {
  name = "standard"
}
