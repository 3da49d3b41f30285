data "openstack_sharedfilesystem_snapshot_v2" "nightly" {
  name = "nightly"
}
