variable "request_id" {
  description = "The transfer request of the present owner."
  type        = string
}

variable "key" {
  type      = string
  sensitive = true
}

resource "openstack_dns_transfer_accept_v2" "takeover" {
  zone_transfer_request_id = var.request_id
  key                      = var.key
}
