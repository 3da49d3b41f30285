resource "openstack_blockstorage_volume_type_v3" "fast" {
  name      = "fast"
  is_public = false
}

resource "openstack_blockstorage_volume_type_access_v3" "analytics" {
  volume_type_id = openstack_blockstorage_volume_type_v3.fast.id
  project_id     = "5f0c1d9e8a7b4c6d9e2f3a4b5c6d7e8f"
}
