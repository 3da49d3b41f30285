data "openstack_dns_zone_v2" "main" {
  name = "example.org."
}

data "openstack_dns_zone_share_v2" "only" {
  zone_id = data.openstack_dns_zone_v2.main.id
}
