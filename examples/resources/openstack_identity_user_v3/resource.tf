variable "password" {
  type      = string
  sensitive = true
}

resource "openstack_identity_user_v3" "deploy" {
  name     = "deploy"
  password = var.password
  extra    = { email = "deploy@example.org" }
}
