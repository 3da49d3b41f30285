import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { change, externalNetworkId, ownExternalNetwork, qosPolicy } from "./support.ts";

const router = (body) => `resource "openstack_networking_router_v2" "subject" {\n${body}\n}`;
const publicNetwork = async (context) => ({ externalId: await externalNetworkId(context) });
const gatewayOf = async (fetch) => (await fetch("subject")).external_gateway_info;

scenario("a router", {
  given: publicNetwork,
  steps: [
    {
      hcl: ({ name }) =>
        router(`
          name           = "${name}"
          description    = "first"
          admin_state_up = false
          tags           = ["a"]`),
      async check({ name, fetch }) {
        const expected = {
          name,
          description: "first",
          admin_state_up: false,
          tags: ["a"],
          external_gateway_info: null,
        };
        expect(await fetch("subject")).toMatchObject(expected);
      },
    },
    {
      hcl: ({ name, externalId }) => `${router(`
          name                = "${name}-renamed"
          description         = "second"
          admin_state_up      = true
          external_network_id = "${externalId}"
          tags                = ["${name}"]`)}
        data "openstack_networking_router_v2" "found" {
          name           = openstack_networking_router_v2.subject.name
          description    = "second"
          admin_state_up = true
          status         = "ACTIVE"
          tenant_id      = openstack_networking_router_v2.subject.tenant_id
          tags           = ["${name}"]
        }`,
      updates: ["subject"],
      async check({ name, fetch, state, id, externalId }) {
        const found = await fetch("subject");
        expect(found).toMatchObject({ name: `${name}-renamed`, admin_state_up: true, tags: [name] });
        expect(found.external_gateway_info.network_id).toBe(externalId);
        const expected = {
          id: id("subject"),
          external_network_id: externalId,
          enable_snat: true,
          external_fixed_ip: found.external_gateway_info.external_fixed_ips,
          all_tags: [name],
        };
        expect(state("subject")).toMatchObject(expected);
        expect(state("data.found")).toMatchObject(expected);
      },
    },
    { outside: change("router", { external_gateway_info: {} }), updates: ["subject"] },
  ],
});

scenario("omitting the gateway keeps it, and an empty id clears it", {
  given: publicNetwork,
  steps: [
    {
      hcl: ({ name, externalId }) =>
        router(`
          name                = "${name}"
          external_network_id = "${externalId}"
          vendor_options { set_router_gateway_after_create = true }`),
      async check({ fetch, externalId }) {
        expect((await gatewayOf(fetch)).network_id).toBe(externalId);
      },
      import: true,
    },
    {
      hcl: router(""),
      updates: ["subject"],
      async check({ fetch, externalId }) {
        expect(await fetch("subject")).toMatchObject({ name: "", external_gateway_info: { network_id: externalId } });
      },
    },
    {
      hcl: router(`external_network_id = ""`),
      updates: ["subject"],
      check: async ({ fetch }) => expect(await gatewayOf(fetch)).toBeNull(),
    },
  ],
  recover: [],
});

scenario("external_gateway is a deprecated name for external_network_id", {
  given: publicNetwork,
  steps: [
    {
      hcl: ({ name, externalId }) => router(`name = "${name}"\nexternal_gateway = "${externalId}"`),
      warning: /external_network_id/,
      check: async ({ fetch, externalId }) => expect((await gatewayOf(fetch)).network_id).toBe(externalId),
    },
    {
      hcl: ({ externalId }) => router(`external_gateway = "${externalId}"\nexternal_network_id = "${externalId}"`),
      refused: [/external_gateway/, /external_network_id/],
    },
  ],
  recover: [],
});

scenario("gateway settings are refused without a gateway", {
  steps: [
    { hcl: router("enable_snat = false"), refused: [/enable_snat/, /external_network_id/] },
    {
      hcl: router(`external_fixed_ip { ip_address = "192.0.2.9" }`),
      refused: [/external_fixed_ip/, /external_network_id/],
    },
  ],
});

const tunedGateway = (snat, address) => ({
  hcl: ({ name, externalId, roomy, policy, project }) => `${router(`
      name                   = "${name}"
      tenant_id              = "${project}"
      external_network_id    = "${externalId}"
      external_qos_policy_id = "${policy}"
      enable_snat            = ${snat}
      external_fixed_ip {
        subnet_id  = "${roomy}"
        ip_address = "${address}"
      }`)}
    data "openstack_networking_router_v2" "found" {
      router_id = openstack_networking_router_v2.subject.id
    }`,
  async check({ fetch, state, roomy, policy, project }) {
    const external_fixed_ips = [{ subnet_id: roomy, ip_address: address }];
    expect(await fetch("subject")).toMatchObject({
      tenant_id: project,
      external_gateway_info: { enable_snat: snat, qos_policy_id: policy, external_fixed_ips },
    });
    expect(state("data.found")).toMatchObject({ enable_snat: snat, external_qos_policy_id: policy });
  },
});

scenario("changing one gateway setting keeps the others", {
  needs: ["admin"],
  given: async (context) => ({
    policy: await qosPolicy(context),
    project: await context.cloud.projectId("demo"),
    ...(await ownExternalNetwork(context)),
  }),
  steps: [
    tunedGateway(false, "198.51.100.10"),
    { ...tunedGateway(false, "198.51.100.11"), updates: ["subject"] },
    { ...tunedGateway(true, "198.51.100.11"), updates: ["subject"] },
    {
      outside: (context) =>
        change("router", { external_gateway_info: { network_id: context.externalId, qos_policy_id: null } })(context),
      updates: ["subject"],
    },
  ],
  recover: [],
});

scenario("a router takes the first external subnet that has room", {
  needs: ["admin"],
  given: ownExternalNetwork,
  steps: [
    {
      hcl: ({ name, externalId, full, roomy }) =>
        router(`
          external_network_id = "${externalId}"
          external_subnet_ids = ["${full}", "${roomy}"]
          name                = "${name}"
          value_specs         = { admin_state_up = "false" }`),
      async check({ fetch, roomy }) {
        expect(await fetch("subject")).toMatchObject({
          admin_state_up: false,
          external_gateway_info: { external_fixed_ips: [{ subnet_id: roomy }] },
        });
      },
    },
  ],
  recover: [],
});

scenario("a distributed router", {
  needs: ["admin", "extension:dvr"],
  steps: [
    {
      hcl: ({ name }) => `${router(`name = "${name}"\ndistributed = true`)}
        data "openstack_networking_router_v2" "found" {
          router_id   = openstack_networking_router_v2.subject.id
          distributed = true
        }`,
      async check({ fetch, state, name }) {
        expect((await fetch("subject")).distributed).toBe(true);
        expect(state("data.found").name).toBe(name);
      },
    },
  ],
  recover: [],
});

scenario("a router with zone hints", {
  needs: ["sandbox"],
  steps: [
    {
      hcl: ({ name }) => `${router(`name = "${name}"\navailability_zone_hints = ["nova"]`)}
        data "openstack_networking_router_v2" "found" { router_id = openstack_networking_router_v2.subject.id }`,
      async check({ fetch, state }) {
        expect((await fetch("subject")).availability_zone_hints).toEqual(["nova"]);
        expect(state("data.found").availability_zone_hints).toEqual(["nova"]);
      },
    },
  ],
  recover: [],
});
