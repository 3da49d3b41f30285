import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const configuration = (name, poolId, n) => `
  resource "openstack_networking_network_v2" "lan" { name = "${name}" }
  resource "openstack_networking_subnet_v2" "placed" {
    network_id    = openstack_networking_network_v2.lan.id
    subnetpool_id = "${poolId}"
    prefix_length = 24
    allocation_pool_offset {
      start = ${n}
      end   = -6
    }
  }
  resource "openstack_networking_subnet_v2" "bare" {
    network_id         = openstack_networking_network_v2.lan.id
    ip_version         = 6
    cidr               = "fd79::/64"
    enable_dhcp        = false
    no_allocation_pool = true
  }
  resource "openstack_networking_port_v2" "shared" {
    network_id               = openstack_networking_network_v2.lan.id
    keep_other_address_pairs = true
    fixed_ip { subnet_id = openstack_networking_subnet_v2.placed.id }
    allowed_address_pairs { ip_address = "192.0.2.${n}" }
  }
  resource "openstack_networking_secgroup_v2" "web" { name = "${name}" }
  resource "openstack_networking_secgroup_rules_v2" "subject" {
    security_group_id = openstack_networking_secgroup_v2.web.id
    rule {
      direction = "egress"
      ethertype = "IPv4"
    }
    rule {
      direction       = "ingress"
      ethertype       = "IPv6"
      protocol        = "icmp"
      remote_group_id = openstack_networking_secgroup_v2.web.id
      description     = "step ${n}"
    }
    rule {
      direction        = "ingress"
      ethertype        = "IPv4"
      protocol         = "6"
      port_range_min   = ${n}
      port_range_max   = ${n}
      remote_ip_prefix = "192.0.2.1"
    }
  }`;

const check =
  (n, pairs) =>
  async ({ fetch }) => {
    expect((await fetch("placed")).allocation_pools).toEqual([{ start: `10.79.0.${n}`, end: "10.79.0.250" }]);
    expect((await fetch("placed")).enable_dhcp).toBe(true);
    expect((await fetch("bare")).allocation_pools).toEqual([]);
    expect((await fetch("shared")).allowed_address_pairs.map((pair) => pair.ip_address).sort()).toEqual(pairs);
    const rules = (await fetch("subject")).map(
      (rule) => rule.description || String(rule.port_range_min ?? rule.direction),
    );
    expect(rules.sort()).toEqual([String(n), "egress", `step ${n}`]);
  };

scenario("a group's whole rule set, pools by offset or none, and shared address pairs", {
  async given({ name, http, defer }) {
    const { subnetpool } = await http("network").post("subnetpools", {
      subnetpool: { name, prefixes: ["10.79.0.0/24"] },
    });
    defer(() => http("network").delete(`subnetpools/${subnetpool.id}`));
    return { poolId: subnetpool.id };
  },
  steps: [
    {
      hcl: ({ name, poolId }) => configuration(name, poolId, 20),
      warning: /removes every other rule/,
      check: check(20, ["192.0.2.20"]),
    },
    {
      async outside({ http, id }) {
        const allowed_address_pairs = [{ ip_address: "192.0.2.20" }, { ip_address: "192.0.2.99" }];
        await http("network").put(`ports/${id("shared")}`, { port: { allowed_address_pairs } });
        const security_group_rule = { security_group_id: id("web"), direction: "ingress" };
        await http("network").post("security-group-rules", { security_group_rule });
      },
      hcl: ({ name, poolId }) => configuration(name, poolId, 10),
      updates: ["placed", "shared", "subject"],
      check: check(10, ["192.0.2.10", "192.0.2.99"]),
    },
  ],
  // An import records keep_other_address_pairs by an update. The tests in test/faults import all three.
  import: false,
});
