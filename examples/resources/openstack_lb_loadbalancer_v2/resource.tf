data "openstack_networking_subnet_v2" "app" {
  name = "app"
}

resource "openstack_lb_loadbalancer_v2" "web" {
  name          = "web"
  vip_subnet_id = data.openstack_networking_subnet_v2.app.id
}
