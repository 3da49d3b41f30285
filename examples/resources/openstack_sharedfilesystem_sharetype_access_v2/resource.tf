resource "openstack_identity_project_v3" "research" {
  name = "research"
}

resource "openstack_sharedfilesystem_sharetype_v2" "archive" {
  name = "archive"
  extra_specs = {
    driver_handles_share_servers = "False"
    snapshot_support             = "True"
  }
}

resource "openstack_sharedfilesystem_sharetype_access_v2" "research" {
  share_type_id = openstack_sharedfilesystem_sharetype_v2.archive.id
  project_id    = openstack_identity_project_v3.research.id
}
