resource "openstack_networking_bgp_peer_v2" "spine" {
  name      = "spine"
  peer_ip   = "192.0.2.1"
  remote_as = 64513
}

resource "openstack_networking_bgp_speaker_v2" "edge" {
  name     = "edge"
  local_as = 64512
  peers    = [openstack_networking_bgp_peer_v2.spine.id]
}
