data "openstack_lb_listener_v2" "web" {
  name = "web"
}

resource "openstack_lb_l7policy_v2" "private" {
  listener_id = data.openstack_lb_listener_v2.web.id
  action      = "REJECT"
}

resource "openstack_lb_l7rule_v2" "metrics" {
  l7policy_id  = openstack_lb_l7policy_v2.private.id
  type         = "PATH"
  compare_type = "STARTS_WITH"
  value        = "/metrics"
}
