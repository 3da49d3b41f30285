resource "openstack_blockstorage_qos_v3" "capped" {
  name     = "capped"
  consumer = "front-end"

  specs = {
    read_iops_sec  = 5000
    write_iops_sec = 2000
  }
}
