import { expect } from "vitest";
import { deleteAndWait } from "../../support/objects/volume.ts";
import { scenario } from "../../support/scenario.ts";
import { make } from "../volume/support.ts";

const stack = (name, { description, share, level }) => `
  data "openstack_sharedfilesystem_availability_zones_v2" "zones" {}
  resource "openstack_networking_network_v2" "network" {
    name = "${name}"
  }
  resource "openstack_networking_subnet_v2" "subnet" {
    network_id = openstack_networking_network_v2.network.id
    cidr       = "10.7.0.0/24"
  }
  resource "openstack_networking_secgroup_v2" "group" {
    name = "${name}"
  }
  resource "openstack_sharedfilesystem_securityservice_v2" "service" {
    name        = "${name}"
    description = "${description}"
    type        = "ldap"
    server      = "ldap.example.org"
    ou          = "storage"
    user        = "joiner"
    password    = "not-for-logs"
  }
  resource "openstack_sharedfilesystem_sharenetwork_v2" "exports" {
    name                 = "${name}"
    description          = "${description}"
    neutron_net_id       = openstack_networking_network_v2.network.id
    neutron_subnet_id    = openstack_networking_subnet_v2.subnet.id
    security_service_ids = [openstack_sharedfilesystem_securityservice_v2.service.id]
    depends_on           = [openstack_networking_secgroup_v2.group]
  }
  resource "openstack_sharedfilesystem_share_v2" "subject" {
    name              = "${name}"
    description       = "${description}"
    share_proto       = "NFS"
    share_network_id  = openstack_sharedfilesystem_sharenetwork_v2.exports.id
    availability_zone = data.openstack_sharedfilesystem_availability_zones_v2.zones.names[0]
    ${share}
  }
  resource "openstack_sharedfilesystem_share_access_v2" "rule" {
    share_id     = openstack_sharedfilesystem_share_v2.subject.id
    access_type  = "ip"
    access_to    = "10.7.0.0/24"
    access_level = "${level}"
  }
  data "openstack_sharedfilesystem_share_v2" "found" {
    export_location_path = openstack_sharedfilesystem_share_v2.subject.export_locations[0].path
  }
  data "openstack_sharedfilesystem_sharenetwork_v2" "used" {
    security_service_id = openstack_sharedfilesystem_securityservice_v2.service.id
    ip_version          = 4
    depends_on          = [openstack_sharedfilesystem_share_v2.subject]
  }`;

const serverPorts = async ({ http, id }) =>
  (await http("network").get(`ports?network_id=${id("network")}&device_owner=manila:share`)).ports;

scenario("a share grows in place, and its stack is destroyed with a group on the server's ports", {
  needs: ["share"],
  recover: ["rule", "subject"],
  steps: [
    {
      hcl: ({ name }) =>
        stack(name, { description: "first", level: "rw", share: `size = 1\nmetadata = { a = "1", b = "2" }` }),
      async check(context) {
        const { fetch, state, id, http } = context;
        expect(await fetch("subject")).toMatchObject({ size: 1, status: "available", metadata: { a: "1", b: "2" } });
        expect(await fetch("rule")).toMatchObject({ state: "active", access_level: "rw" });
        expect(await fetch("service")).toMatchObject({ type: "ldap", password: "not-for-logs" });
        expect(state("data.found")).toMatchObject({ id: id("subject"), size: 1, status: "available" });
        expect(state("data.used")).toMatchObject({
          id: id("exports"),
          cidr: "10.7.0.0/24",
          security_service_ids: [id("service")],
        });
        const ports = await serverPorts(context);
        const hosts = state("subject").export_locations.map(({ path }) => path.split(":")[0]);
        expect(hosts.sort()).toEqual(ports.map((port) => port.fixed_ips[0].ip_address).sort());
        for (const port of ports)
          await http("network").put(`ports/${port.id}`, { port: { security_groups: [id("group")] } });
      },
    },
    {
      hcl: ({ name }) => stack(name, { description: "second", level: "ro", share: `size = 2\nmetadata = { a = "3" }` }),
      updates: ["subject", "exports", "service"],
      replaces: ["rule"],
      async check(context) {
        const { metadata, ...share } = await context.fetch("subject");
        expect(metadata).toEqual({ a: "3" });
        expect(share).toMatchObject({ size: 2, description: "second" });
        expect((await context.fetch("rule")).access_level).toBe("ro");
        const secured = { security_groups: [context.id("group")] };
        expect(await serverPorts(context)).toMatchObject([secured, secured]);
      },
    },
  ],
});

const copy = ({ name, sourceId }, size) => `
  data "openstack_sharedfilesystem_snapshot_v2" "snapshot" {
    share_id = "${sourceId}"
  }
  resource "openstack_sharedfilesystem_share_v2" "subject" {
    name        = "${name}"
    share_proto = data.openstack_sharedfilesystem_snapshot_v2.snapshot.share_proto
    snapshot_id = data.openstack_sharedfilesystem_snapshot_v2.snapshot.id
    share_type  = "serverless"
    size        = ${size}
  }`;

scenario("a share is made from a snapshot and shrinks in place", {
  needs: ["share"],
  recover: [],
  async given({ http, defer }) {
    const manila = http("share");
    const sourceId = await make(manila, "share", { share_proto: "NFS", size: 1, share_type: "serverless" });
    defer(() => deleteAndWait(manila, `shares/${sourceId}`));
    const snapshotId = await make(manila, "snapshot", { share_id: sourceId });
    defer(() => deleteAndWait(manila, `snapshots/${snapshotId}`));
    return { sourceId, snapshotId };
  },
  steps: [
    {
      hcl: (given) => copy(given, 2),
      async check({ fetch, state, snapshotId, cloud }) {
        expect(await fetch("subject")).toMatchObject({ size: 2, snapshot_id: snapshotId });
        expect(state("data.snapshot")).toMatchObject({ share_size: 1, project_id: await cloud.projectId() });
      },
    },
    {
      hcl: (given) => copy(given, 1),
      updates: ["subject"],
      check: async ({ fetch }) => expect((await fetch("subject")).size).toBe(1),
    },
  ],
});
