variable "project_id" {
  description = "The project to limit."
  type        = string
}

resource "openstack_dns_quota_v2" "team" {
  project_id      = var.project_id
  zones           = 5
  zone_recordsets = 1000
}
