import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { portAt, privateNetwork, twoGroups } from "../network/support.ts";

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

const lan = (name, label, cidr) => `
  resource "openstack_networking_network_v2" "${label}" {
    name = "${name}-${label}"
  }
  resource "openstack_networking_subnet_v2" "${label}_subnet" {
    network_id = openstack_networking_network_v2.${label}.id
    cidr       = "${cidr}.0/24"
    timeouts { delete = "1m" }
  }`;

/** A server with a pinned address on each of its networks, which are all that the configuration has. */
const onLans = (lans: Record<string, string>) => ({
  hcl: ({ name }) => `${Object.entries(lans)
    .map(([label, cidr]) => lan(name, label, cidr))
    .join("")}
    resource "openstack_compute_instance_v2" "subject" {
      name        = "${name}"
      image_name  = "cirros"
      flavor_name = "m1.tiny"
      ${Object.entries(lans)
        .map(
          ([label, cidr]) => `network {
        uuid        = openstack_networking_subnet_v2.${label}_subnet.network_id
        fixed_ip_v4 = "${cidr}.20"
      }`,
        )
        .join("\n")}
    }`,
  async check({ http, id }) {
    const { ports } = await http("network").get(`ports?device_id=${id("subject")}`);
    const addresses = ports.map((port) => port.fixed_ips[0].ip_address);
    expect(addresses.sort()).toEqual(Object.values(lans).map((cidr) => `${cidr}.20`));
  },
});

scenario("a server whose network goes in the same apply", {
  steps: [
    onLans({ one: "10.1.0", two: "10.2.0" }),
    { ...onLans({ one: "10.1.0" }), replaces: ["subject"] },
    { ...onLans({ one: "10.3.0" }), replaces: ["subject", "one_subnet"] },
    { ...onLans({ other: "10.3.0" }), replaces: ["subject"] },
  ],
  import: false,
  recover: [],
});

const besideOpenNetwork = (groups: string[]) => ({
  hcl: ({ name }) => `${lan(name, "one", "10.1.0")}
    ${lan(name, "open", "10.2.0").replace("name =", "port_security_enabled = false\n name =")}
    resource "openstack_compute_instance_v2" "subject" {
      name            = "${name}"
      image_name      = "cirros"
      flavor_name     = "m1.tiny"
      security_groups = ${JSON.stringify(groups)}
      network { uuid = openstack_networking_subnet_v2.one_subnet.network_id }
      network { uuid = openstack_networking_subnet_v2.open_subnet.network_id }
    }`,
  async check({ http, id }) {
    const { ports } = await http("network").get(`ports?device_id=${id("subject")}`);
    expect(ports.flatMap((port) => port.security_groups)).toHaveLength(groups.length);
  },
});

scenario("the default group beside a network without port security, and then no group", {
  steps: [besideOpenNetwork(["default"]), { ...besideOpenNetwork([]), updates: ["subject"] }],
  import: false,
  recover: [],
});
