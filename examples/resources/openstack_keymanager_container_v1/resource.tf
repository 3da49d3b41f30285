data "openstack_keymanager_secret_v1" "database" {
  name = "database-password"
}

resource "openstack_keymanager_container_v1" "shop" {
  name = "shop"
  type = "generic"

  secret_refs {
    name       = "database"
    secret_ref = data.openstack_keymanager_secret_v1.database.secret_ref
  }
}
