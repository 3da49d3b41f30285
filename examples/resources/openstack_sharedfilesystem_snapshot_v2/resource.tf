data "openstack_sharedfilesystem_share_v2" "media" {
  name = "media"
}

resource "openstack_sharedfilesystem_snapshot_v2" "before_upgrade" {
  name     = "before-upgrade"
  share_id = data.openstack_sharedfilesystem_share_v2.media.id
}
