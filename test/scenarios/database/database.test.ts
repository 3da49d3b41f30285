import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const DATASTORE = `
  datastore {
    type    = "mysql"
    version = "8.0"
  }`;

const group = (label, name, settings) => `
  resource "openstack_db_configuration_v1" "${label}" {
    name        = "${name}-${label}"
    description = "tuning"
    ${DATASTORE}
    ${Object.entries(settings)
      .map(([key, value]) => `configuration {\nname = "${key}"\nvalue = "${value}"\n}`)
      .join("\n")}
  }`;

const database = (name, { settings, attached, owner, user, old = true }) => `
  data "openstack_compute_flavor_v2" "flavor" {
    name = "m1.small"
  }
  resource "openstack_networking_network_v2" "network" {
    name = "${name}"
  }
  resource "openstack_networking_subnet_v2" "subnet" {
    network_id = openstack_networking_network_v2.network.id
    cidr       = "10.63.0.0/24"
  }
  resource "openstack_networking_router_v2" "router" {
    name = "${name}"
  }
  resource "openstack_networking_router_interface_v2" "interface" {
    router_id = openstack_networking_router_v2.router.id
    subnet_id = openstack_networking_subnet_v2.subnet.id
  }
  ${group("busy", name, settings)}
  ${group("calm", name, { max_connections: 20 })}
  resource "openstack_db_instance_v1" "instance" {
    name             = "${name}"
    flavor_id        = data.openstack_compute_flavor_v2.flavor.id
    size             = 1
    volume_type      = "__DEFAULT__"
    depends_on       = [openstack_networking_router_interface_v2.interface]
    configuration_id = openstack_db_configuration_v1.${attached}.id
    ${DATASTORE}
    network {
      uuid = openstack_networking_subnet_v2.subnet.network_id
    }
    database {
      name    = "first"
      charset = "utf8"
      collate = "utf8_general_ci"
    }
    user {
      name      = "owner"
      databases = ["first"]
      ${owner}
    }
  }
  resource "openstack_db_database_v1" "shop" {
    instance_id = openstack_db_instance_v1.instance.id
    name        = "shop"
  }
  resource "openstack_db_database_v1" "old" {
    count       = ${old ? 1 : 0}
    instance_id = openstack_db_instance_v1.instance.id
    name        = "shop.old"
  }
  resource "openstack_db_user_v1" "subject" {
    instance_id = openstack_db_instance_v1.instance.id
    name        = "app"
    ${user}
  }
  resource "openstack_db_user_v1" "local" {
    count       = ${old ? 1 : 0}
    instance_id = openstack_db_instance_v1.instance.id
    name        = "app"
    host        = "10.63.0.9"
    password    = "near"
  }`;

const SHOP = "databases = [openstack_db_database_v1.shop.name]";

scenario("a database instance, its databases, users and settings", {
  needs: ["real", "database"],
  recover: ["shop"],
  steps: [
    {
      hcl: ({ name }) =>
        database(name, {
          settings: { max_connections: 500, autocommit: 1 },
          attached: "busy",
          owner: 'password_wo = "hush-1"\npassword_wo_version = 1',
          user: `password = "first"\n${SHOP}`,
        }),
      async check({ fetch, id, state }) {
        expect(await fetch("busy")).toMatchObject({ description: "tuning", values: { max_connections: 500 } });
        expect((await fetch("instance")).configuration.id).toBe(id("busy"));
        expect(state("instance").addresses[0]).toMatch(/^10\.63\.0\./);
        expect(JSON.stringify(state("instance"))).not.toContain("hush");
        expect((await fetch("subject")).databases).toEqual([{ name: "shop" }]);
      },
    },
    {
      // A database with a dot and a user with a host go, and their namesakes stay.
      hcl: ({ name }) =>
        database(name, {
          settings: { max_connections: 600 },
          attached: "calm",
          owner: 'password_wo = "hush-2"\npassword_wo_version = 2',
          user: 'password_wo = "hush-3"\npassword_wo_version = 1\ndatabases = ["first"]',
          old: false,
        }),
      updates: ["busy", "instance", "subject"],
      async check({ fetch, id }) {
        expect((await fetch("busy")).values).toEqual({ max_connections: 600 });
        expect((await fetch("instance")).configuration.id).toBe(id("calm"));
        expect((await fetch("subject")).databases).toEqual([{ name: "first" }]);
        expect(await fetch("shop")).toBeDefined();
      },
    },
  ],
});
