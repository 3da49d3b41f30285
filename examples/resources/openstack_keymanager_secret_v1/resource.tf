variable "password" {
  type      = string
  sensitive = true
}

resource "openstack_keymanager_secret_v1" "database" {
  name                 = "database-password"
  secret_type          = "passphrase"
  payload              = var.password
  payload_content_type = "text/plain"

  acl {
    read {
      project_access = false
    }
  }
}
