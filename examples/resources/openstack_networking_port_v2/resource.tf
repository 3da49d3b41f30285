data "openstack_networking_subnet_v2" "app" {
  name = "app"
}

data "openstack_networking_secgroup_v2" "web" {
  name = "web"
}

resource "openstack_networking_port_v2" "web" {
  name               = "web"
  network_id         = data.openstack_networking_subnet_v2.app.network_id
  security_group_ids = [data.openstack_networking_secgroup_v2.web.id]

  fixed_ip {
    subnet_id  = data.openstack_networking_subnet_v2.app.id
    ip_address = "10.0.1.10"
  }
}
