data "openstack_lb_loadbalancer_v2" "front" {
  name = "front"
}

resource "openstack_lb_listener_v2" "web" {
  name            = "web"
  loadbalancer_id = data.openstack_lb_loadbalancer_v2.front.id
  protocol        = "HTTP"
  protocol_port   = 80
  allowed_cidrs   = ["198.51.100.0/24"]
  insert_headers  = { X-Forwarded-For = "true" }
}
