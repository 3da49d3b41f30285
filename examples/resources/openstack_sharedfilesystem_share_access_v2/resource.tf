data "openstack_sharedfilesystem_share_v2" "media" {
  name = "media"
}

resource "openstack_sharedfilesystem_share_access_v2" "app" {
  share_id     = data.openstack_sharedfilesystem_share_v2.media.id
  access_type  = "ip"
  access_to    = "10.0.0.0/24"
  access_level = "rw"
}
