data "openstack_networking_port_v2" "bastion" {
  name = "bastion"
}

resource "openstack_networking_floatingip_v2" "entry" {
  pool = "public"
}

resource "openstack_networking_portforwarding_v2" "ssh" {
  floatingip_id       = openstack_networking_floatingip_v2.entry.id
  protocol            = "tcp"
  external_port       = 2222
  internal_port_id    = data.openstack_networking_port_v2.bastion.id
  internal_ip_address = data.openstack_networking_port_v2.bastion.all_fixed_ips[0]
  internal_port       = 22
}
