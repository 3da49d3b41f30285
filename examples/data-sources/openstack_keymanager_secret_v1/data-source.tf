data "openstack_keymanager_secret_v1" "database" {
  name = "database-password"
}
