resource "openstack_blockstorage_volume_v3" "archive" {
  name = "archive"
  size = 100
}

resource "openstack_blockstorage_volume_attach_v3" "archive" {
  volume_id  = openstack_blockstorage_volume_v3.archive.id
  host_name  = "backup-1"
  device     = "/dev/sdb"
  ip_address = "192.0.2.20"
  initiator  = "iqn.2024-01.com.example:backup-1"
}
