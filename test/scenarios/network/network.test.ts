import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { change, qosPolicy } from "./support.ts";

const network = (body) => `resource "openstack_networking_network_v2" "subject" {\n${body}\n}`;

scenario("a network", {
  steps: [
    {
      hcl: ({ name, cloud }) =>
        network(`
          name                  = "${name}"
          region                = ${JSON.stringify(cloud.env().OS_REGION_NAME ?? null)}
          description           = "first"
          admin_state_up        = false
          port_security_enabled = false
          mtu                   = 1400
          dns_domain            = "first.example."
          tags                  = ["a", "b"]
          timeouts {
            create = "5m"
            delete = "5m"
          }`),
      async check({ name, fetch, state, cloud }) {
        const found = await fetch("subject");
        expect(found).toMatchObject({ name, description: "first", mtu: 1400, dns_domain: "first.example." });
        expect(found).toMatchObject({ admin_state_up: false, port_security_enabled: false });
        expect(found.tags.sort()).toEqual(["a", "b"]);
        expect(state("subject")).toMatchObject({ tenant_id: await cloud.projectId(), shared: false, external: false });
      },
    },
    {
      hcl: ({ name }) =>
        network(`
          name                  = "${name} & co/é"
          admin_state_up        = true
          port_security_enabled = true
          mtu                   = 1300
          dns_domain            = "second.example."
          tags                  = ["b", "c"]`),
      updates: ["subject"],
      async check({ name, fetch }) {
        const found = await fetch("subject");
        expect(found).toMatchObject({
          name: `${name} & co/é`,
          description: "",
          mtu: 1300,
          dns_domain: "second.example.",
        });
        expect(found).toMatchObject({ admin_state_up: true, port_security_enabled: true });
        expect(found.tags.sort()).toEqual(["b", "c"]);
      },
    },
    {
      async outside(context) {
        await change("network", { mtu: 1280, admin_state_up: false })(context);
        await context.http("network").put(`networks/${context.id("subject")}/tags`, { tags: ["b", "theirs"] });
      },
      updates: ["subject"],
      async check({ fetch, state }) {
        const found = await fetch("subject");
        expect(found).toMatchObject({ mtu: 1300, admin_state_up: true });
        expect(found.tags.sort()).toEqual(["b", "c", "theirs"]);
        expect(state("subject")).toMatchObject({ tags: ["b", "c"], all_tags: ["b", "c", "theirs"] });
      },
    },
    {
      outside: ({ http, id }) => http("network").delete(`networks/${id("subject")}/tags/theirs`),
      unchanged: true,
      check: ({ state }) => expect(state("subject")).toMatchObject({ mtu: 1300, all_tags: ["b", "c"] }),
    },
  ],
});

const providerNetwork = ({ name, policy, project, vlan }, open) =>
  network(`
    name             = "${name}"
    tenant_id        = "${project}"
    shared           = ${open}
    external         = ${open}
    transparent_vlan = true
    qos_policy_id    = "${policy}"
    segments {
      network_type     = "vlan"
      physical_network = "physnet1"
      segmentation_id  = ${vlan}
    }`) +
  `
  data "openstack_networking_network_v2" "found" {
    network_id       = openstack_networking_network_v2.subject.id
    external         = openstack_networking_network_v2.subject.external
    transparent_vlan = true
  }`;

const checkProviderNetwork =
  (open) =>
  async ({ fetch, state, policy, project, vlan }) => {
    expect(await fetch("subject")).toMatchObject({
      tenant_id: project,
      shared: open,
      "router:external": open,
      vlan_transparent: true,
      qos_policy_id: policy,
      "provider:network_type": "vlan",
      "provider:physical_network": "physnet1",
      "provider:segmentation_id": vlan,
    });
    expect(state("data.found")).toMatchObject({
      shared: String(open),
      segments: [{ network_type: "vlan", physical_network: "physnet1", segmentation_id: vlan }],
    });
  };

scenario("a provider network made for another project", {
  needs: ["admin"],
  given: async (context) => ({
    policy: await qosPolicy(context),
    project: await context.cloud.projectId("demo"),
    vlan: 100 + (Number.parseInt(context.name.slice(-4), 16) % 3900),
  }),
  steps: [
    { hcl: (given) => providerNetwork(given, true), check: checkProviderNetwork(true) },
    { hcl: (given) => providerNetwork(given, false), updates: ["subject"], check: checkProviderNetwork(false) },
  ],
  recover: [],
});

scenario("a network with zone hints", {
  needs: ["sandbox"],
  steps: [
    {
      hcl: ({ name }) => network(`name = "${name}"\navailability_zone_hints = ["nova"]`),
      check: async ({ fetch }) => expect((await fetch("subject")).availability_zone_hints).toEqual(["nova"]),
    },
  ],
  recover: [],
});

scenario("looking up a network", {
  steps: [
    {
      hcl: ({ name, cloud }) => `
        resource "openstack_networking_network_v2" "twin" {
          count       = 2
          name        = "${name}"
          description = "twin \${count.index}"
          mtu         = 1400 + count.index
          tags        = ["${name}", "n\${count.index}"]
          value_specs = { dns_domain = "specs.example." }
        }
        resource "openstack_networking_subnet_v2" "subnet" {
          network_id = openstack_networking_network_v2.twin[1].id
          cidr       = "10.2.0.0/24"
        }
        data "openstack_networking_network_v2" "by_fields" {
          name        = openstack_networking_network_v2.twin[0].name
          description = "twin 0"
          mtu         = 1400
          status      = "ACTIVE"
          tenant_id   = openstack_networking_network_v2.twin[0].tenant_id
        }
        data "openstack_networking_network_v2" "by_tags" {
          tags       = ["${name}", "n1"]
          depends_on = [openstack_networking_subnet_v2.subnet]
        }
        data "openstack_networking_network_v2" "by_cidr" {
          name                 = "${name}"
          matching_subnet_cidr = "10.2.0.0/24"
          depends_on           = [openstack_networking_subnet_v2.subnet]
        }
        data "openstack_networking_network_v2" "external" {
          name     = "${cloud.externalNetwork}"
          external = true
        }`,
      async check({ name, id, state, http }) {
        expect(id("data.by_fields")).toBe(id("twin[0]"));
        expect(id("data.by_cidr")).toBe(id("twin[1]"));
        expect(state("data.by_tags")).toMatchObject({
          id: id("twin[1]"),
          name,
          mtu: 1401,
          admin_state_up: "true",
          shared: "false",
          dns_domain: "specs.example.",
          subnets: [id("subnet")],
          all_tags: ["n1", name],
        });
        expect((await http("network").get(`networks/${id("data.external")}`)).network["router:external"]).toBe(true);
      },
    },
    {
      hcl: ({ name }) => `
        data "openstack_networking_network_v2" "ambiguous" { name = "${name}" }
        data "openstack_networking_network_v2" "missing" { name = "${name}-missing" }`,
      refused: [/([0-9a-f]{8}-[0-9a-f-]{27}.*){2}/s, /swtest-\w+-missing/],
    },
  ],
  recover: [],
});
