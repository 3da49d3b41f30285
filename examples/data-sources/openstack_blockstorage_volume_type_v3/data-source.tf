data "openstack_blockstorage_volume_type_v3" "fast" {
  name = "ssd"
}
