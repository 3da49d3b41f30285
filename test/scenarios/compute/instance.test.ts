import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const servers = ({ name, image }, { flavor, size, power, role }) => `
  resource "openstack_networking_network_v2" "lan" {
    name = "${name}"
  }
  resource "openstack_networking_subnet_v2" "subnet" {
    network_id = openstack_networking_network_v2.lan.id
    cidr       = "10.31.0.0/24"
  }
  resource "openstack_networking_port_v2" "port" {
    network_id = openstack_networking_subnet_v2.subnet.network_id
  }
  resource "openstack_compute_servergroup_v2" "group" {
    name     = "${name}"
    policies = ["soft-anti-affinity"]
  }
  resource "openstack_compute_instance_v2" "subject" {
    name        = "${name}-${role}"
    image_name  = "cirros"
    flavor_name = "${flavor}"
    power_state = "${power}"
    metadata    = { ${role} = "yes" }
    tags        = ["${role}"]
    network {
      uuid = openstack_networking_subnet_v2.subnet.network_id
    }
  }
  resource "openstack_compute_instance_v2" "on_volume" {
    name      = "${name}-volume"
    flavor_id = "1"
    user_data = "#cloud-config"
    block_device {
      source_type           = "image"
      uuid                  = "${image}"
      destination_type      = "volume"
      volume_size           = ${size}
      delete_on_termination = ${size > 1}
    }
    scheduler_hints {
      group = openstack_compute_servergroup_v2.group.id
    }
    network {
      port = openstack_networking_port_v2.port.id
    }
  }
  data "openstack_compute_instance_v2" "found" {
    id = openstack_compute_instance_v2.on_volume.id
  }`;

scenario("servers on an image and on a volume change in place", {
  given: async ({ http }) => ({ image: (await http("image").get("images?name=cirros")).images[0].id }),
  steps: [
    {
      hcl: (context) => servers(context, { flavor: "m1.tiny", size: 1, power: "active", role: "web" }),
      async check({ fetch, id, state, image }) {
        expect(await fetch("subject")).toMatchObject({ status: "ACTIVE", image: { id: image } });
        expect((await fetch("group")).members).toEqual([id("on_volume")]);
        expect(state("data.found")).toMatchObject({ flavor_name: "m1.tiny", network: [{ port: id("port") }] });
      },
    },
    {
      hcl: (context) => servers(context, { flavor: "m1.small", size: 2, power: "shutoff", role: "db" }),
      updates: ["subject", "on_volume"],
      async check({ http, id, name }) {
        const show = async (label) =>
          (await http("compute").get(`servers/${id(label)}`, { "openstack-api-version": "compute 2.26" })).server;
        const { metadata, ...subject } = await show("subject");
        expect(subject).toMatchObject({ name: `${name}-db`, status: "SHUTOFF", flavor: { id: "2" }, tags: ["db"] });
        expect(metadata).toEqual({ db: "yes" });
        const [root] = (await show("on_volume"))["os-extended-volumes:volumes_attached"];
        expect(root.delete_on_termination).toBe(true);
        expect((await http("volume").get(`volumes/${root.id}`)).volume.size).toBe(2);
      },
    },
  ],
});
