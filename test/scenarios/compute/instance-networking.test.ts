import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { portAt, privateNetwork, twoGroups } from "../networking/support.ts";

const server = (name, group, ...blocks) => `${privateNetwork(name)}${twoGroups(name)}
  ${portAt("ready", "10.1.0.10")}
  resource "openstack_networking_network_v2" "dual" {
    name = "${name}-dual"
  }
  resource "openstack_networking_subnet_v2" "v4" {
    network_id = openstack_networking_network_v2.dual.id
    cidr       = "10.2.0.0/24"
  }
  resource "openstack_networking_subnet_v2" "v6" {
    network_id = openstack_networking_network_v2.dual.id
    cidr       = "fd00:2::/64"
    ip_version = 6
  }
  resource "openstack_compute_instance_v2" "subject" {
    name            = "${name}"
    image_name      = "cirros"
    flavor_name     = "m1.tiny"
    security_groups = [openstack_networking_secgroup_v2.${group}]
    depends_on      = [openstack_networking_subnet_v2.v4, openstack_networking_subnet_v2.v6]
    ${blocks.map((block) => `network {\n${block}\n}`).join("\n")}
  }`;

const NAMED = "name = openstack_networking_network_v2.net.name";
const READY = "port = openstack_networking_port_v2.ready.id";
const PINNED = `uuid = openstack_networking_network_v2.dual.id
  fixed_ip_v4 = "10.2.0.20"
  fixed_ip_v6 = "fd00:2::20"`;

let firstPort: string | undefined;

/** The server has these addresses in this order, each on the port that its block reports. */
const hasNics =
  (group, ...addresses) =>
  async ({ http, id, state }) => {
    const { ports } = await http("network").get(`ports?device_id=${id("subject")}`);
    const { network } = state("subject");
    expect(network.map((nic) => nic.fixed_ip_v4)).toEqual(addresses);
    expect(ports).toHaveLength(addresses.length);
    for (const nic of network) {
      const port = ports.find((each) => each.id === nic.port);
      expect(port).toMatchObject({ network_id: nic.uuid, mac_address: nic.mac });
      const reported = [nic.fixed_ip_v4, nic.fixed_ip_v6].filter(Boolean);
      expect(port.fixed_ips.map((ip) => ip.ip_address).sort()).toEqual(reported);
      if (nic.port !== id("ready")) expect(port.security_groups).toEqual([id(group)]);
    }
    const pinned = network.find((nic) => nic.fixed_ip_v6 === "fd00:2::20");
    firstPort ??= pinned.port;
    expect(pinned.port).toBe(firstPort);
    expect(state("subject")).toMatchObject({ access_ip_v4: addresses[0], access_ip_v6: "fd00:2::20" });
  };

const ANY = expect.stringMatching(/^10\.1\.0\./);

scenario("a server's NICs and security groups", {
  steps: [
    {
      hcl: ({ name }) => server(name, "a.id", READY, PINNED),
      check: hasNics("a", "10.1.0.10", "10.2.0.20"),
      import: true,
    },
    {
      hcl: ({ name }) => server(name, "a.id", READY, NAMED, PINNED),
      updates: ["subject"],
      check: hasNics("a", "10.1.0.10", ANY, "10.2.0.20"),
    },
    {
      hcl: ({ name }) => server(name, "b.name", PINNED, NAMED),
      updates: ["subject"],
      check: hasNics("b", "10.2.0.20", ANY),
    },
  ],
  recover: [],
});
