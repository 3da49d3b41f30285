variable "team_project_id" {
  description = "The project that may add records."
  type        = string
}

resource "openstack_dns_zone_v2" "main" {
  name  = "example.org."
  email = "hostmaster@example.org"
  ttl   = 3600
}

resource "openstack_dns_zone_share_v2" "team" {
  zone_id           = openstack_dns_zone_v2.main.id
  target_project_id = var.team_project_id
}
