import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { fixture, twoGroups } from "./support.ts";

const rule = (label, body, direction = "ingress", ethertype = "IPv4") => `
  resource "openstack_networking_secgroup_rule_v2" "${label}" {
    security_group_id = openstack_networking_secgroup_v2.a.id
    direction         = "${direction}"
    ethertype         = "${ethertype}"
    ${body}
  }`;
const ports = (protocol, min, max) => `protocol = "${protocol}"\nport_range_min = ${min}\nport_range_max = ${max}`;

const rules = (lastPort) => ({
  hcl: ({ name, addressGroup }) =>
    twoGroups(name) +
    rule("subject", `${ports("tcp", 80, lastPort)}\nremote_ip_prefix = "192.0.2.0/24"\ndescription = "web"`) +
    rule("from_group", "remote_group_id = openstack_networking_secgroup_v2.b.id") +
    (addressGroup ? rule("from_addresses", `remote_address_group_id = "${addressGroup}"`) : "") +
    rule("dns", `${ports("udp", 53, 53)}\nremote_ip_prefix = "fd00::/64"`, "egress", "IPv6"),
  async check({ fetch, id, addressGroup }) {
    expect(await fetch("subject")).toMatchObject({
      security_group_id: id("a"),
      direction: "ingress",
      protocol: "tcp",
      port_range_min: 80,
      port_range_max: lastPort,
      remote_ip_prefix: "192.0.2.0/24",
      description: "web",
    });
    expect(await fetch("from_group")).toMatchObject({ remote_group_id: id("b"), protocol: null, port_range_min: null });
    if (addressGroup) expect((await fetch("from_addresses")).remote_address_group_id).toBe(addressGroup);
    expect(await fetch("dns")).toMatchObject({ direction: "egress", ethertype: "IPv6", remote_ip_prefix: "fd00::/64" });
  },
});

scenario("security group rules", {
  given: async (context) => ({
    addressGroup:
      (await context.cloud.has("extension:security-groups-remote-address-group")) &&
      (await fixture(context, "address-groups", {
        address_group: { name: context.name, addresses: ["192.0.2.0/28"] },
      })),
  }),
  steps: [rules(80), { ...rules(90), replaces: ["subject"] }],
});

scenario("rules settle in the user's spelling", {
  steps: [
    {
      hcl: ({ name }) =>
        twoGroups(name) +
        rule("host", `${ports("tcp", 22, 22)}\nremote_ip_prefix = "198.51.100.7"`) +
        rule("by_number", `protocol = "112"`) +
        rule("any_icmp", ports("icmp", 0, 0)) +
        rule("every_port", ports("udp", 1, 65535)) +
        rule("icmp6", `protocol = "icmp"\nremote_ip_prefix = "FD00:0::/64"`, "ingress", "IPv6"),
      async check({ fetch, state }) {
        expect((await fetch("host")).remote_ip_prefix).toBe("198.51.100.7/32");
        expect(state("host").remote_ip_prefix).toBe("198.51.100.7");
        expect(["112", "vrrp"]).toContain((await fetch("by_number")).protocol);
        expect(await fetch("any_icmp")).toMatchObject({ protocol: "icmp", port_range_min: null, port_range_max: null });
        expect(state("every_port")).toMatchObject({ port_range_min: 1, port_range_max: 65535 });
        expect(state("icmp6").protocol).toBe("icmp");
      },
    },
  ],
  recover: [],
});

scenario("bad rules", {
  steps: [
    {
      hcl: ({ name }) =>
        twoGroups(name) +
        rule("sideways", "", "sideways") +
        rule("malformed", `remote_ip_prefix = "10.0.0.0/33"`) +
        rule("two_remotes", `remote_ip_prefix = "10.0.0.0/8"\nremote_group_id = "any"`),
      refused: [/direction/, /10\.0\.0\.0\/33/, /remote_group_id/],
    },
    { hcl: ({ name }) => twoGroups(name) + rule("duplicate", "", "egress"), error: /delete_default_rules/ },
  ],
});
