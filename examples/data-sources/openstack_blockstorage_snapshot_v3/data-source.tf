data "openstack_blockstorage_snapshot_v3" "nightly" {
  name        = "nightly"
  status      = "available"
  most_recent = true
}
