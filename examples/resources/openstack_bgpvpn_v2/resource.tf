resource "openstack_bgpvpn_v2" "wan" {
  name          = "wan"
  route_targets = ["64512:100"]
}
