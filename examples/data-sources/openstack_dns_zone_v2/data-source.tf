data "openstack_dns_zone_v2" "main" {
  name = "example.org."
}
