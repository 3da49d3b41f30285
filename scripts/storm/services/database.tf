# Needs: database

data "openstack_compute_flavor_v2" "database" {
  name = "m1.small"
}

resource "openstack_networking_network_v2" "database" {
  name = "${var.name}-database"
}

resource "openstack_networking_subnet_v2" "database" {
  name       = "${var.name}-database"
  network_id = openstack_networking_network_v2.database.id
  cidr       = "10.72.0.0/24"
}

resource "openstack_networking_router_v2" "database" {
  name = "${var.name}-database"
}

resource "openstack_networking_router_interface_v2" "database" {
  router_id = openstack_networking_router_v2.database.id
  subnet_id = openstack_networking_subnet_v2.database.id
}

resource "openstack_db_configuration_v1" "database" {
  name        = "${var.name}-settings"
  description = "tuning"

  datastore {
    type    = "mysql"
    version = "8.0"
  }

  configuration {
    name  = "max_connections"
    value = 20
  }
}

resource "openstack_db_instance_v1" "database" {
  name             = "${var.name}-database"
  flavor_id        = data.openstack_compute_flavor_v2.database.id
  size             = 1
  volume_type      = "__DEFAULT__"
  configuration_id = openstack_db_configuration_v1.database.id
  depends_on       = [openstack_networking_router_interface_v2.database]

  datastore {
    type    = "mysql"
    version = "8.0"
  }

  network {
    uuid = openstack_networking_network_v2.database.id
  }
}

resource "openstack_db_database_v1" "database" {
  count       = 2
  instance_id = openstack_db_instance_v1.database.id
  name        = "shop${count.index}"
}

resource "openstack_db_user_v1" "database" {
  count       = 2
  instance_id = openstack_db_instance_v1.database.id
  name        = "app${count.index}"
  password    = "storm"
  databases   = [openstack_db_database_v1.database[count.index].name]
}
