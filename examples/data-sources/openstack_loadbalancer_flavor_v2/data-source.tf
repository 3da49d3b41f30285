data "openstack_loadbalancer_flavor_v2" "production" {
  name = "production"
}
