import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { change, externalNetworkId, ownExternalNetwork, portAt, routedNetwork } from "./support.ts";

const boundTo = (address, description) => ({
  hcl: ({ name, cloud, externalId }) => `${routedNetwork(name, externalId)}${portAt("port", "10.1.0.10", "10.1.0.11")}
    resource "openstack_networking_floatingip_v2" "subject" {
      pool        = "${cloud.externalNetwork}"
      description = "${name} ${description}"
      port_id     = openstack_networking_port_v2.port.id
      fixed_ip    = "${address}"
      tags        = ["${description}"]
      depends_on  = [openstack_networking_router_interface_v2.link]
    }
    data "openstack_networking_floatingip_v2" "by_address" { address = openstack_networking_floatingip_v2.subject.address }
    data "openstack_networking_floatingip_v2" "by_fields" {
      description = openstack_networking_floatingip_v2.subject.description
      pool        = "${externalId}"
      port_id     = openstack_networking_port_v2.port.id
      fixed_ip    = "${address}"
      tenant_id   = openstack_networking_port_v2.port.tenant_id
      tags        = ["${description}"]
    }`,
  async check({ name, fetch, state, id, externalId }) {
    const found = await fetch("subject");
    const expected = { id: id("subject"), description: `${name} ${description}`, port_id: id("port") };
    expect(found).toMatchObject({
      ...expected,
      floating_network_id: externalId,
      fixed_ip_address: address,
      tags: [description],
    });
    expect(state("subject").address).toBe(found.floating_ip_address);
    expect(state("data.by_address")).toMatchObject({ ...expected, fixed_ip: address, all_tags: [description] });
    expect(id("data.by_fields")).toBe(id("subject"));
  },
});

scenario("a floating IP", {
  given: async (context) => ({ externalId: await externalNetworkId(context) }),
  steps: [
    boundTo("10.1.0.10", "first"),
    { ...boundTo("10.1.0.11", "second"), updates: ["subject"] },
    { outside: change("floatingip", { port_id: null }), updates: ["subject"] },
  ],
});

scenario("floating IPs with a chosen address or subnet", {
  needs: ["admin"],
  given: async (context) => ({
    project: await context.cloud.projectId("demo"),
    ...(await ownExternalNetwork(context)),
  }),
  steps: [
    {
      hcl: ({ name, project, externalId, full, roomy }) => `
        resource "openstack_networking_floatingip_v2" "chosen" {
          pool       = "${name}-external"
          address    = "198.51.100.77"
          subnet_id  = "${roomy}"
          tenant_id  = "${project}"
        }
        resource "openstack_networking_floatingip_v2" "spilled" {
          pool        = "${name}-external"
          subnet_ids  = ["${full}", "${roomy}"]
          value_specs = { tenant_id = "${project}" }
          depends_on  = [openstack_networking_floatingip_v2.chosen]
        }
        data "openstack_networking_floatingip_v2" "found" {
          address = openstack_networking_floatingip_v2.chosen.address
          pool    = "${externalId}"
          status  = "DOWN"
          depends_on = [openstack_networking_floatingip_v2.chosen]
        }`,
      async check({ fetch, id, project }) {
        expect(await fetch("chosen")).toMatchObject({
          floating_ip_address: "198.51.100.77",
          tenant_id: project,
        });
        expect(await fetch("spilled")).toMatchObject({
          floating_ip_address: expect.stringMatching(/^198\.51\.100\./),
          tenant_id: project,
        });
        expect(id("data.found")).toBe(id("chosen"));
      },
    },
  ],
  recover: [],
});

// Neutron drops these two unless it has an external DNS driver, which the test cloud lacks.
scenario("a floating IP with a DNS name", {
  needs: ["sandbox"],
  steps: [
    {
      hcl: ({ cloud }) => `
        resource "openstack_networking_floatingip_v2" "subject" {
          pool       = "${cloud.externalNetwork}"
          dns_name   = "web"
          dns_domain = "example.test."
        }
        data "openstack_networking_floatingip_v2" "found" { address = openstack_networking_floatingip_v2.subject.address }`,
      async check({ fetch, state }) {
        const dns = { dns_name: "web", dns_domain: "example.test." };
        expect(await fetch("subject")).toMatchObject(dns);
        expect(state("data.found")).toMatchObject(dns);
      },
    },
  ],
  recover: [],
});
