data "openstack_sharedfilesystem_sharenetwork_v2" "app" {
  name = "app"
}

resource "openstack_sharedfilesystem_share_v2" "media" {
  name             = "media"
  share_proto      = "NFS"
  size             = 10
  share_network_id = data.openstack_sharedfilesystem_sharenetwork_v2.app.id
}

output "mount_paths" {
  value = openstack_sharedfilesystem_share_v2.media.export_locations[*].path
}
