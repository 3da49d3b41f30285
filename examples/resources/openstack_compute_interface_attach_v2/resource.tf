resource "openstack_networking_port_v2" "storage" {
  network_id = var.storage_network_id
}

resource "openstack_compute_interface_attach_v2" "storage" {
  instance_id = openstack_compute_instance_v2.web.id
  port_id     = openstack_networking_port_v2.storage.id
}
