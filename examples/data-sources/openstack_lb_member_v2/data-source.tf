data "openstack_lb_pool_v2" "web" {
  name = "web"
}

data "openstack_lb_member_v2" "first" {
  pool_id = data.openstack_lb_pool_v2.web.id
  address = "10.0.1.11"
}
