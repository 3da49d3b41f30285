resource "openstack_sharedfilesystem_sharetype_v2" "archive" {
  name = "archive"
  extra_specs = {
    driver_handles_share_servers = "False"
    snapshot_support             = "True"
  }
}
