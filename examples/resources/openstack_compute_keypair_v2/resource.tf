variable "public_key" {
  type    = string
  default = null # the cloud then generates a pair
}

resource "openstack_compute_keypair_v2" "deploy" {
  name       = "deploy"
  public_key = var.public_key
}
