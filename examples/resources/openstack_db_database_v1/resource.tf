data "openstack_compute_flavor_v2" "small" {
  name = "m1.small"
}

resource "openstack_networking_network_v2" "app" {
  name = "app"
}

resource "openstack_networking_subnet_v2" "app" {
  network_id = openstack_networking_network_v2.app.id
  cidr       = "10.0.0.0/24"
}

# Trove needs the subnet to be on a router.
resource "openstack_networking_router_v2" "router" {
  name = "app"
}

resource "openstack_networking_router_interface_v2" "interface" {
  router_id = openstack_networking_router_v2.router.id
  subnet_id = openstack_networking_subnet_v2.app.id
}

resource "openstack_db_instance_v1" "shop" {
  name        = "shop"
  flavor_id   = data.openstack_compute_flavor_v2.small.id
  size        = 1
  volume_type = "__DEFAULT__"
  depends_on  = [openstack_networking_router_interface_v2.interface]

  datastore {
    type    = "mysql"
    version = "8.0"
  }

  network {
    uuid = openstack_networking_subnet_v2.app.network_id
  }
}

resource "openstack_db_database_v1" "orders" {
  instance_id = openstack_db_instance_v1.shop.id
  name        = "orders"
}
