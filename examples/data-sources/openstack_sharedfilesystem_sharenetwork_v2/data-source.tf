data "openstack_sharedfilesystem_sharenetwork_v2" "app" {
  name = "app"
}
