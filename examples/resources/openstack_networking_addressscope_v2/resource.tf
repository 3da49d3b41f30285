resource "openstack_networking_addressscope_v2" "campus" {
  name       = "campus"
  ip_version = 4
}
