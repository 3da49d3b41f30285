import { scenario } from "../../support/scenario.ts";

const DATASTORE = `
  datastore {
    type    = "mysql"
    version = "8.0"
  }`;

const group = (label, name, connections) => `
  resource "openstack_db_configuration_v1" "${label}" {
    name        = "${name}-${label}"
    description = "tuning"
    ${DATASTORE}
    configuration {
      name  = "max_connections"
      value = "${connections}"
    }
  }`;

// Upstream lacks the write-only passwords, and can change none of these in place.
const configuration = (name, n) => `
  data "openstack_compute_flavor_v2" "flavor" { name = "m1.small" }
  resource "openstack_networking_network_v2" "lan" { name = "${name}" }
  resource "openstack_networking_subnet_v2" "subnet" {
    network_id = openstack_networking_network_v2.lan.id
    cidr       = "10.63.0.0/24"
  }
  resource "openstack_networking_router_v2" "router" { name = "${name}" }
  resource "openstack_networking_router_interface_v2" "interface" {
    router_id = openstack_networking_router_v2.router.id
    subnet_id = openstack_networking_subnet_v2.subnet.id
  }
  ${group("used", name, 500)}
  ${group("spare", name, n * 100)}
  resource "openstack_db_instance_v1" "instance" {
    name             = "${name}"
    flavor_id        = data.openstack_compute_flavor_v2.flavor.id
    size             = 1
    volume_type      = "__DEFAULT__"
    configuration_id = openstack_db_configuration_v1.used.id
    depends_on       = [openstack_networking_router_interface_v2.interface]
    ${DATASTORE}
    network { uuid = openstack_networking_subnet_v2.subnet.network_id }
    database {
      name    = "first"
      charset = "utf8"
      collate = "utf8_general_ci"
    }
    user {
      name      = "owner"
      password  = "owner"
      databases = ["first"]
    }
  }
  resource "openstack_db_database_v1" "shop" {
    instance_id = openstack_db_instance_v1.instance.id
    name        = "shop"
  }
  resource "openstack_db_user_v1" "app" {
    instance_id = openstack_db_instance_v1.instance.id
    name        = "app"
    password    = "step-${n}"
    databases   = [openstack_db_database_v1.shop.name]
  }`;

scenario("a plain database", {
  needs: ["real", "database"],
  steps: [1, 2].map((n) => ({ hcl: ({ name }) => configuration(name, n) })),
});
