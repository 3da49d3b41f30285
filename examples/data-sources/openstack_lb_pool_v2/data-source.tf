data "openstack_lb_pool_v2" "web" {
  name = "web"
}
