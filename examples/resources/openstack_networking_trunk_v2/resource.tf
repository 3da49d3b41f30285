resource "openstack_networking_network_v2" "native" {
  name = "native"
}

resource "openstack_networking_network_v2" "storage" {
  name = "storage"
}

resource "openstack_networking_port_v2" "parent" {
  network_id = openstack_networking_network_v2.native.id
}

resource "openstack_networking_port_v2" "storage" {
  network_id = openstack_networking_network_v2.storage.id
}

resource "openstack_networking_trunk_v2" "host" {
  name    = "host"
  port_id = openstack_networking_port_v2.parent.id

  sub_port {
    port_id           = openstack_networking_port_v2.storage.id
    segmentation_type = "vlan"
    segmentation_id   = 100
  }
}
