resource "openstack_networking_network_v2" "routed" {
  name = "routed"
}

resource "openstack_networking_segment_v2" "rack2" {
  name             = "rack2"
  network_id       = openstack_networking_network_v2.routed.id
  network_type     = "vlan"
  physical_network = "physnet2"
  segmentation_id  = 2016
}
