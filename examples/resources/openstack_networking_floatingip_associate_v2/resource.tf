data "openstack_networking_port_v2" "web" {
  name = "web"
}

resource "openstack_networking_floatingip_v2" "web" {
  pool = "public"
}

resource "openstack_networking_floatingip_associate_v2" "web" {
  floating_ip = openstack_networking_floatingip_v2.web.address
  port_id     = data.openstack_networking_port_v2.web.id
}
