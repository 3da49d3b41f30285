resource "openstack_sharedfilesystem_sharetype_v2" "share_type" {
  name        = "${local.unique}-share-type"
  extra_specs = { driver_handles_share_servers = "False", snapshot_support = "True" }
}

resource "openstack_sharedfilesystem_sharetype_access_v2" "share_type_access" {
  share_type_id = openstack_sharedfilesystem_sharetype_v2.share_type.id
  project_id    = var.project_id
}

resource "openstack_sharedfilesystem_share_v2" "share" {
  name        = "${var.name}-share"
  share_proto = "NFS"
  size        = 1
  share_type  = openstack_sharedfilesystem_sharetype_access_v2.share_type_access.share_type_id
}

resource "openstack_sharedfilesystem_snapshot_v2" "share_snapshot" {
  count    = 2
  name     = "${var.name}-share-snapshot-${count.index}"
  share_id = openstack_sharedfilesystem_share_v2.share.id
}
