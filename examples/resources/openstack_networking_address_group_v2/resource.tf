resource "openstack_networking_address_group_v2" "offices" {
  name      = "offices"
  addresses = ["192.0.2.0/24", "2001:db8::/48"]
}
