data "openstack_lb_pool_v2" "web" {
  name = "web"
}

resource "openstack_lb_member_v2" "web" {
  pool_id       = data.openstack_lb_pool_v2.web.id
  address       = "10.0.1.11"
  protocol_port = 8080
}
