resource "openstack_blockstorage_volume_v3" "data" {
  name = "data"
  size = 1
}

resource "openstack_blockstorage_snapshot_v3" "before_upgrade" {
  name      = "before-upgrade"
  volume_id = openstack_blockstorage_volume_v3.data.id
  metadata  = { release = "4.2" }
}
