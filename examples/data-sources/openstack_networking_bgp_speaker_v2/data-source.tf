data "openstack_networking_bgp_speaker_v2" "edge" {
  name = "edge"
}
