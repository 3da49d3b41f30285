variable "join_password" {
  type      = string
  sensitive = true
  default   = null
}

resource "openstack_sharedfilesystem_securityservice_v2" "directory" {
  name     = "directory"
  type     = "active_directory"
  domain   = "example.org"
  dns_ip   = "10.0.0.53"
  user     = "share-joiner"
  password = var.join_password
}
