resource "openstack_compute_instance_v2" "web" {
  name            = "web"
  image_name      = "cirros"
  flavor_name     = "m1.small"
  security_groups = ["default"]

  network {
    name = "private"
  }
}

data "openstack_images_image_v2" "cirros" {
  name = "cirros"
}

# The root disk is a volume that outlives the server. Raise volume_size to grow it in place.
resource "openstack_compute_instance_v2" "database" {
  name        = "database"
  flavor_name = "m1.small"

  block_device {
    source_type      = "image"
    uuid             = data.openstack_images_image_v2.cirros.id
    destination_type = "volume"
    volume_size      = 20
  }

  network {
    name = "private"
  }
}
