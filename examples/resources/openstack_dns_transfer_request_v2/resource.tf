variable "new_owner_id" {
  description = "The project that takes the zone over."
  type        = string
}

data "openstack_dns_zone_v2" "main" {
  name = "example.org."
}

resource "openstack_dns_transfer_request_v2" "handover" {
  zone_id           = data.openstack_dns_zone_v2.main.id
  target_project_id = var.new_owner_id
}
