resource "openstack_blockstorage_volume_v3" "data" {
  name                 = "data"
  size                 = 10
  enable_online_resize = true
  metadata             = { team = "web" }
}
