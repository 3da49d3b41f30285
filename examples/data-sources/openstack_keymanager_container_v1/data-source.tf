data "openstack_keymanager_container_v1" "shop" {
  name = "shop"
}
