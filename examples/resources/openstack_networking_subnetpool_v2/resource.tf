resource "openstack_networking_addressscope_v2" "campus" {
  name       = "campus"
  ip_version = 4
}

resource "openstack_networking_subnetpool_v2" "teams" {
  name              = "teams"
  address_scope_id  = openstack_networking_addressscope_v2.campus.id
  prefixes          = ["10.64.0.0/16"]
  default_prefixlen = 24
}
