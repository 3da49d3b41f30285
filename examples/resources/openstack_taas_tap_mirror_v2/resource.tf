resource "openstack_networking_network_v2" "app" {
  name = "app"
}

resource "openstack_networking_subnet_v2" "app" {
  network_id = openstack_networking_network_v2.app.id
  cidr       = "10.0.0.0/24"
}

resource "openstack_networking_port_v2" "gateway" {
  network_id = openstack_networking_subnet_v2.app.network_id
}

resource "openstack_compute_instance_v2" "gateway" {
  name        = "gateway"
  image_name  = "cirros"
  flavor_name = "m1.tiny"

  network {
    port = openstack_networking_port_v2.gateway.id
  }
}

resource "openstack_taas_tap_mirror_v2" "audit" {
  name        = "audit"
  port_id     = openstack_compute_instance_v2.gateway.network[0].port
  mirror_type = "gre"
  remote_ip   = "192.0.2.50"

  directions {
    in  = 101
    out = 102
  }
}
