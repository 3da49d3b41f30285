import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const serverWithVolume = ({ name }, flavor, size) => `
  resource "openstack_compute_instance_v2" "server" {
    name         = "${name}"
    image_name   = "cirros"
    flavor_name  = "${flavor}"
    network {
      uuid = openstack_networking_subnet_v2.subnet.network_id
    }
  }
  resource "openstack_networking_network_v2" "network" {
    name = "${name}"
  }
  resource "openstack_networking_subnet_v2" "subnet" {
    network_id = openstack_networking_network_v2.network.id
    cidr       = "10.1.0.0/24"
  }
  resource "openstack_blockstorage_volume_v3" "disk" {
    name                 = "${name}"
    size                 = ${size}
    metadata             = { team = "a" }
    enable_online_resize = true
  }
  resource "openstack_compute_volume_attach_v2" "subject" {
    instance_id = openstack_compute_instance_v2.server.id
    volume_id   = openstack_blockstorage_volume_v3.disk.id
    tag         = "data"
  }`;

const isAttached =
  (size, flavor) =>
  async ({ fetch, id, state }) => {
    const attachments = [{ server_id: id("server"), device: state("subject").device }];
    expect(await fetch("disk")).toMatchObject({ status: "in-use", size, attachments });
    expect(state("server").flavor_name).toBe(flavor);
    expect((await fetch("server")).status).toBe("ACTIVE");
    expect((await fetch("subject")).tag).toBe("data");
    expect(id("subject")).toBe(`${id("server")}/${id("disk")}`);
  };

scenario("a server is resized while its attached volume grows", {
  steps: [
    { hcl: (given) => serverWithVolume(given, "m1.tiny", 1), check: isAttached(1, "m1.tiny") },
    {
      hcl: (given) => serverWithVolume(given, "m1.small", 2),
      updates: ["server", "disk"],
      check: isAttached(2, "m1.small"),
    },
  ],
});
