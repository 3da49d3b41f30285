resource "openstack_compute_instance_v2" "db" {
  name        = "db"
  image_name  = "cirros"
  flavor_name = "m1.small"

  network {
    name = "app"
  }
}

resource "openstack_blockstorage_volume_v3" "data" {
  name = "db-data"
  size = 10
}

resource "openstack_compute_volume_attach_v2" "data" {
  instance_id = openstack_compute_instance_v2.db.id
  volume_id   = openstack_blockstorage_volume_v3.data.id
}
