data "openstack_lb_monitor_v2" "web" {
  name = "web"
}
