data "openstack_networking_bgp_peer_v2" "spine" {
  name = "spine"
}
