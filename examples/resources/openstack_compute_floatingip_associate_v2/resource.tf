resource "openstack_compute_instance_v2" "web" {
  name        = "web"
  image_name  = "debian"
  flavor_name = "m1.small"

  network {
    name = "app"
  }
}

resource "openstack_networking_floatingip_v2" "web" {
  pool = "public"
}

resource "openstack_compute_floatingip_associate_v2" "web" {
  floating_ip = openstack_networking_floatingip_v2.web.address
  instance_id = openstack_compute_instance_v2.web.id
}
