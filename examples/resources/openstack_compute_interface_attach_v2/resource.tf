resource "openstack_compute_instance_v2" "web" {
  name        = "web"
  image_name  = "debian"
  flavor_name = "m1.small"

  network {
    name = "app"
  }
}

data "openstack_networking_network_v2" "storage" {
  name = "storage"
}

resource "openstack_networking_port_v2" "storage" {
  network_id = data.openstack_networking_network_v2.storage.id
}

resource "openstack_compute_interface_attach_v2" "storage" {
  instance_id = openstack_compute_instance_v2.web.id
  port_id     = openstack_networking_port_v2.storage.id
}
