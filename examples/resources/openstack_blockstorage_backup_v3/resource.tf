resource "openstack_blockstorage_volume_v3" "data" {
  name = "data"
  size = 1
}

# To restore it, give a new volume this backup's id as its backup_id.
resource "openstack_blockstorage_backup_v3" "before_upgrade" {
  name      = "before-upgrade"
  volume_id = openstack_blockstorage_volume_v3.data.id
  metadata  = { release = "4.2" }
}
