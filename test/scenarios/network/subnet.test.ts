import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { change, fixture } from "./support.ts";

const subnet = (name, body) => `
  resource "openstack_networking_network_v2" "net" {
    name = "${name}"
  }
  resource "openstack_networking_subnet_v2" "subject" {
    network_id = openstack_networking_network_v2.net.id
    ${body}
  }`;

const pool = (start, end) => `allocation_pool {\n start = "${start}"\n end = "${end}"\n}`;

scenario("a subnet", {
  steps: [
    {
      hcl: ({ name }) =>
        subnet(
          name,
          `
          name                 = "${name}"
          description          = "first"
          cidr                 = "10.1.0.0/24"
          gateway_ip           = "10.1.0.254"
          enable_dhcp          = false
          dns_nameservers      = ["192.0.2.2", "192.0.2.1"]
          dns_publish_fixed_ip = true
          service_types        = ["compute:nova"]
          tags                 = ["a"]
          ${pool("10.1.0.100", "10.1.0.120")}
          ${pool("10.1.0.10", "10.1.0.20")}`,
        ),
      async check({ name, fetch }) {
        const found = await fetch("subject");
        expect(found).toMatchObject({
          name,
          description: "first",
          cidr: "10.1.0.0/24",
          ip_version: 4,
          gateway_ip: "10.1.0.254",
          enable_dhcp: false,
          dns_nameservers: ["192.0.2.2", "192.0.2.1"],
          dns_publish_fixed_ip: true,
          service_types: ["compute:nova"],
          tags: ["a"],
        });
        expect(found.allocation_pools.map(({ start }) => start).sort()).toEqual(["10.1.0.10", "10.1.0.100"]);
      },
    },
    {
      hcl: ({ name }) =>
        subnet(
          name,
          `
          name          = "${name}-renamed"
          cidr          = "10.1.0.0/24"
          no_gateway    = true
          service_types = ["network:distributed"]
          ${pool("10.1.0.50", "10.1.0.60")}`,
        ),
      updates: ["subject"],
      async check({ name, fetch, state }) {
        expect(await fetch("subject")).toMatchObject({
          name: `${name}-renamed`,
          description: "",
          gateway_ip: null,
          enable_dhcp: true,
          dns_nameservers: [],
          dns_publish_fixed_ip: false,
          service_types: ["network:distributed"],
          allocation_pools: [{ start: "10.1.0.50", end: "10.1.0.60" }],
          tags: [],
        });
        expect(state("subject").gateway_ip).toBe("");
      },
    },
    { outside: change("subnet", { gateway_ip: "10.1.0.1", enable_dhcp: false }), updates: ["subject"] },
    { hcl: ({ name }) => subnet(name, `cidr = "10.1.0.0/33"`), refused: /cidr/ },
    {
      hcl: ({ name }) => subnet(name, `cidr = "10.1.0.0/24"\ngateway_ip = "10.1.0.1"\nno_gateway = true`),
      refused: /no_gateway/,
    },
  ],
});

const ipv6 = (name, cidr) =>
  `${subnet(
    name,
    `
    cidr              = "${cidr}"
    ip_version        = 6
    value_specs       = { gateway_ip = cidrhost("${cidr}", 9) }
    ipv6_address_mode = "dhcpv6-stateless"
    ipv6_ra_mode      = "dhcpv6-stateless"`,
  )}
  data "openstack_networking_subnet_v2" "found" {
    network_id        = openstack_networking_subnet_v2.subject.network_id
    ipv6_address_mode = "dhcpv6-stateless"
    ipv6_ra_mode      = "dhcpv6-stateless"
  }
  data "openstack_networking_subnet_ids_v2" "all" {
    network_id        = openstack_networking_subnet_v2.subject.network_id
    ipv6_address_mode = "dhcpv6-stateless"
    ipv6_ra_mode      = "dhcpv6-stateless"
  }`;

scenario("an IPv6 subnet keeps its spelling, and a new range replaces it", {
  steps: [
    {
      hcl: ({ name }) => ipv6(name, "FD00:1:0:0::/64"),
      async check({ fetch, state, id }) {
        const modes = { ipv6_address_mode: "dhcpv6-stateless", ipv6_ra_mode: "dhcpv6-stateless" };
        expect(await fetch("subject")).toMatchObject({
          cidr: "fd00:1::/64",
          ip_version: 6,
          gateway_ip: "fd00:1::9",
          ...modes,
        });
        expect(state("data.found")).toMatchObject({ id: id("subject"), cidr: "fd00:1::/64", ip_version: 6 });
        expect(state("data.all").ids).toEqual([id("subject")]);
      },
    },
    {
      hcl: ({ name }) => ipv6(name, "fd00:2::/64"),
      replaces: ["subject"],
      check: async ({ fetch }) => expect((await fetch("subject")).cidr).toBe("fd00:2::/64"),
    },
  ],
  recover: [],
});

scenario("a subnet from a pool, on a segment, for another project", {
  needs: ["admin"],
  async given(context) {
    const tenant_id = await context.cloud.projectId("demo");
    const subnetpool = { name: context.name, prefixes: ["10.64.0.0/16"], tenant_id };
    const poolId = await fixture(context, "subnetpools", { subnetpool });
    const networkId = await fixture(context, "networks", { network: { name: context.name, tenant_id } });
    const { segments } = await context.http("network").get(`segments?network_id=${networkId}`);
    const segmentId = segments[0].id;
    // Victoria cannot filter by it.
    const bySegment = context.cloud.isOld ? "null" : `"${segmentId}"`;
    return { project: tenant_id, poolId, networkId, segmentId, bySegment };
  },
  steps: [
    {
      hcl: ({ project, poolId, networkId, segmentId, bySegment }) => `
        resource "openstack_networking_subnet_v2" "subject" {
          network_id    = "${networkId}"
          tenant_id     = "${project}"
          subnetpool_id = "${poolId}"
          prefix_length = 26
          segment_id    = "${segmentId}"
        }
        data "openstack_networking_subnet_v2" "found" {
          subnetpool_id = openstack_networking_subnet_v2.subject.subnetpool_id
          segment_id    = ${bySegment}
          depends_on    = [openstack_networking_subnet_v2.subject]
        }
        data "openstack_networking_subnet_ids_v2" "all" {
          subnetpool_id = "${poolId}"
          segment_id    = ${bySegment}
          depends_on    = [openstack_networking_subnet_v2.subject]
        }`,
      async check({ fetch, state, id, project, poolId, segmentId }) {
        const expected = { cidr: "10.64.0.0/26", tenant_id: project, subnetpool_id: poolId, segment_id: segmentId };
        expect(await fetch("subject")).toMatchObject(expected);
        expect(state("data.found")).toMatchObject(expected);
        expect(state("data.all").ids).toEqual([id("subject")]);
      },
    },
  ],
  recover: [],
});

scenario("looking up subnets", {
  steps: [
    {
      hcl: ({ name }) => `
        resource "openstack_networking_network_v2" "net" {
          name = "${name}"
        }
        resource "openstack_networking_subnet_v2" "s" {
          count                = 3
          network_id           = openstack_networking_network_v2.net.id
          name                 = "${name}-\${count.index}"
          description          = "number \${count.index}"
          cidr                 = "10.1.\${count.index}.0/24"
          enable_dhcp          = count.index != 1
          dns_publish_fixed_ip = count.index == 2
          dns_nameservers      = ["192.0.2.1"]
          tags                 = ["${name}", "n\${count.index}"]
        }
        locals {
          network = one(distinct([for s in openstack_networking_subnet_v2.s : s.network_id if s.id != ""]))
          project = openstack_networking_network_v2.net.tenant_id
        }
        data "openstack_networking_subnet_v2" "by_id" { subnet_id = openstack_networking_subnet_v2.s[0].id }
        data "openstack_networking_subnet_v2" "without_dhcp" {
          network_id   = local.network
          dhcp_enabled = false
        }
        ${["subnet", "subnet_ids"]
          .map(
            (type) => `
        data "openstack_networking_${type}_v2" "${type}_by_fields" {
          network_id           = local.network
          tenant_id            = local.project
          name                 = "${name}-2"
          description          = "number 2"
          cidr                 = "10.1.2.0/24"
          gateway_ip           = "10.1.2.1"
          ip_version           = 4
          dhcp_enabled         = true
          dns_publish_fixed_ip = true
          tags                 = ["n2"]
        }`,
          )
          .join("")}
        data "openstack_networking_subnet_ids_v2" "sorted" {
          network_id     = local.network
          name_regex     = "-[02]$"
          sort_key       = "name"
          sort_direction = "desc"
        }
        data "openstack_networking_subnet_ids_v2" "none" {
          network_id = local.network
          tags       = ["n0", "n1"]
        }`,
      check({ name, state, id }) {
        expect(state("data.by_id")).toMatchObject({
          name: `${name}-0`,
          network_id: id("net"),
          cidr: "10.1.0.0/24",
          gateway_ip: "10.1.0.1",
          enable_dhcp: true,
          dns_nameservers: ["192.0.2.1"],
          allocation_pools: [{ start: "10.1.0.2", end: "10.1.0.254" }],
          all_tags: ["n0", name],
        });
        expect(id("data.without_dhcp")).toBe(id("s[1]"));
        expect(id("data.subnet_by_fields")).toBe(id("s[2]"));
        expect(state("data.subnet_ids_by_fields").ids).toEqual([id("s[2]")]);
        expect(state("data.sorted").ids).toEqual([id("s[2]"), id("s[0]")]);
        expect(state("data.none").ids).toEqual([]);
      },
    },
  ],
  recover: [],
});
