data "openstack_lb_pool_v2" "web" {
  name = "web"
}

resource "openstack_lb_members_v2" "web" {
  pool_id = data.openstack_lb_pool_v2.web.id

  member {
    address       = "10.0.1.11"
    protocol_port = 8080
  }

  member {
    address       = "10.0.1.12"
    protocol_port = 8080
    backup        = true
  }
}
