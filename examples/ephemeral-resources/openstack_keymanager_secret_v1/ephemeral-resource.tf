ephemeral "openstack_keymanager_secret_v1" "admin" {
  name = "admin-password"
}

resource "openstack_compute_instance_v2" "web" {
  name                  = "web"
  image_name            = "debian-12"
  flavor_name           = "m1.small"
  admin_pass_wo         = ephemeral.openstack_keymanager_secret_v1.admin.payload
  admin_pass_wo_version = 1

  network {
    name = "private"
  }
}
