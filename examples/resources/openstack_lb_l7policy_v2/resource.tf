data "openstack_lb_listener_v2" "web" {
  name = "web"
}

resource "openstack_lb_l7policy_v2" "to_https" {
  listener_id        = data.openstack_lb_listener_v2.web.id
  action             = "REDIRECT_PREFIX"
  redirect_prefix    = "https://www.example.org"
  redirect_http_code = 308
}
