data "openstack_networking_port_v2" "web" {
  name = "web"
}

data "openstack_networking_secgroup_v2" "monitoring" {
  name = "monitoring"
}

resource "openstack_networking_port_secgroup_associate_v2" "monitoring" {
  port_id            = data.openstack_networking_port_v2.web.id
  security_group_ids = [data.openstack_networking_secgroup_v2.monitoring.id]
}
