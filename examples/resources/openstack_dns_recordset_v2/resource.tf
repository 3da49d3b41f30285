resource "openstack_dns_zone_v2" "main" {
  name  = "example.org."
  email = "hostmaster@example.org"
  ttl   = 3600
}

resource "openstack_dns_recordset_v2" "www" {
  zone_id = openstack_dns_zone_v2.main.id
  name    = "www.${openstack_dns_zone_v2.main.name}"
  type    = "A"
  records = ["192.0.2.10", "192.0.2.11"]
}
