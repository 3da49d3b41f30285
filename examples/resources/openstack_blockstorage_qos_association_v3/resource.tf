resource "openstack_blockstorage_volume_type_v3" "fast" {
  name      = "fast"
  is_public = true
}

resource "openstack_blockstorage_qos_v3" "capped" {
  name     = "capped"
  consumer = "front-end"

  specs = {
    read_iops_sec  = 5000
    write_iops_sec = 2000
  }
}

resource "openstack_blockstorage_qos_association_v3" "fast" {
  qos_id         = openstack_blockstorage_qos_v3.capped.id
  volume_type_id = openstack_blockstorage_volume_type_v3.fast.id
}
