data "openstack_sharedfilesystem_share_v2" "media" {
  name = "media"
}
