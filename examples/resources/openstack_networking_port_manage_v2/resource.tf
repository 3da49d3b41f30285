resource "openstack_networking_secgroup_v2" "nfs" {
  name = "nfs"
}

resource "openstack_networking_port_manage_v2" "share" {
  filter {
    device_owner = "manila:share"
  }

  security_group_ids = [openstack_networking_secgroup_v2.nfs.id]
  tags               = ["storage"]
}
