data "openstack_networking_segment_v2" "rack2" {
  name = "rack2"
}
