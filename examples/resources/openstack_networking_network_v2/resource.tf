resource "openstack_networking_network_v2" "app" {
  name        = "app"
  description = "Application servers"
  tags        = ["production"]
}
