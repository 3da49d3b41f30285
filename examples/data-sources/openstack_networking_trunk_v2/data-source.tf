data "openstack_networking_trunk_v2" "host" {
  name = "host"
}
