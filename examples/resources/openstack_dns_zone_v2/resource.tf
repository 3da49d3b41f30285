resource "openstack_dns_zone_v2" "main" {
  name  = "example.org."
  email = "hostmaster@example.org"
  ttl   = 3600
}
