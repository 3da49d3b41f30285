resource "openstack_dns_zone_v2" "dns_zone" {
  count       = 3
  name        = "${local.unique}-${count.index}.example.org."
  email       = "hostmaster@example.org"
  description = var.name
}

resource "openstack_dns_recordset_v2" "dns_host" {
  count   = 4
  zone_id = openstack_dns_zone_v2.dns_zone[count.index % 2].id
  name    = "host${count.index}.${openstack_dns_zone_v2.dns_zone[count.index % 2].name}"
  type    = "A"
  records = ["192.0.2.${count.index + 1}"]
}

resource "openstack_identity_project_v3" "dns_guest" {
  name = "${local.unique}-dns-guest"
}

resource "openstack_dns_zone_share_v2" "dns_share" {
  zone_id           = openstack_dns_zone_v2.dns_zone[0].id
  target_project_id = openstack_identity_project_v3.dns_guest.id
}

resource "openstack_dns_transfer_request_v2" "dns_offer" {
  count             = 2
  zone_id           = openstack_dns_zone_v2.dns_zone[count.index + 1].id
  target_project_id = var.project_id
  description       = var.name
}

resource "openstack_dns_transfer_accept_v2" "dns_accept" {
  zone_transfer_request_id = openstack_dns_transfer_request_v2.dns_offer[1].id
  key                      = openstack_dns_transfer_request_v2.dns_offer[1].key
}

resource "openstack_dns_quota_v2" "dns_quota" {
  count           = local.singleton
  project_id      = var.project_id
  zone_recordsets = 100
}
