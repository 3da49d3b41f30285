resource "openstack_blockstorage_volume_type_v3" "fast" {
  name        = "fast"
  description = "NVMe, for databases"
  is_public   = true

  extra_specs = {
    volume_backend_name = "nvme"
  }
}
