data "openstack_lb_listener_v2" "web" {
  name = "web"
}
