data "openstack_lb_loadbalancer_v2" "web" {
  name = "web"
}

resource "openstack_lb_pool_v2" "web" {
  name            = "web"
  loadbalancer_id = data.openstack_lb_loadbalancer_v2.web.id
  protocol        = "HTTP"
  lb_method       = "ROUND_ROBIN"

  persistence {
    type        = "APP_COOKIE"
    cookie_name = "session"
  }
}
