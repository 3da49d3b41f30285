data "openstack_blockstorage_volume_v3" "data" {
  name     = "data"
  metadata = { team = "web" }
}
