import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const DRIVER = "neutron.services.l3_router.service_providers.single_node.SingleNodeDriver";

const router = (name, flavor, setting) => `
  resource "openstack_networking_router_v2" "subject" {
    name = "${name}"
    ${setting}
  }
  data "openstack_networking_router_v2" "found" {
    flavor_id  = "${flavor}"
    depends_on = [openstack_networking_router_v2.subject]
  }`;

scenario("a router of a flavor", {
  needs: ["real", "admin", "extension:l3-flavors", "extension:l3_agent_scheduler"],
  recover: [],
  async given({ http, name, defer }) {
    const neutron = http("network");
    const profile = (await neutron.post("service_profiles", { service_profile: { driver: DRIVER } })).service_profile
      .id;
    defer(() => neutron.delete(`service_profiles/${profile}`));
    const flavor = (await neutron.post("flavors", { flavor: { name, service_type: "L3_ROUTER_NAT" } })).flavor.id;
    defer(() => neutron.delete(`flavors/${flavor}`));
    await neutron.post(`flavors/${flavor}/service_profiles`, { service_profile: { id: profile } });
    return { flavor };
  },
  steps: [
    {
      hcl: ({ name, flavor }) => router(name, flavor, `flavor_id = "${flavor}"`),
      async check({ fetch, id, flavor }) {
        expect((await fetch("subject")).flavor_id).toBe(flavor);
        expect(id("data.found")).toBe(id("subject"));
      },
    },
    { hcl: ({ name, flavor }) => router(name, flavor, ""), unchanged: true },
  ],
});
