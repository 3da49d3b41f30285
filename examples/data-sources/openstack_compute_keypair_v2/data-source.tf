data "openstack_compute_keypair_v2" "deploy" {
  name = "deploy"
}
