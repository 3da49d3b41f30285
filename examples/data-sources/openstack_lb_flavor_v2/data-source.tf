data "openstack_lb_flavor_v2" "production" {
  name = "production"
}
