import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const group = (name, body) => `
  resource "openstack_compute_servergroup_v2" "subject" {
    name = "${name}"
    ${body}
  }`;

scenario("a server group, and the zones", {
  steps: [
    {
      hcl: ({ name }) => group(name, 'policies = ["soft-affinity"]'),
      check: async ({ fetch }) => expect(await fetch("subject")).toMatchObject({ policy: "soft-affinity", rules: {} }),
    },
    {
      hcl: ({ name }) => `${group(name, 'policies = ["anti-affinity"]\nrules { max_server_per_host = 2 }')}
        data "openstack_compute_servergroup_v2" "found" {
          name       = "${name}"
          depends_on = [openstack_compute_servergroup_v2.subject]
        }
        data "openstack_compute_availability_zones_v2" "zones" {}`,
      replaces: ["subject"],
      async check({ fetch, state, http }) {
        const { id, policy, rules, user_id, project_id } = await fetch("subject");
        expect([policy, rules]).toEqual(["anti-affinity", { max_server_per_host: 2 }]);
        expect(state("data.found")).toMatchObject({ id, user_id, project_id, policies: [policy], rules: [rules] });
        const { availabilityZoneInfo } = await http("compute").get("os-availability-zone");
        const available = availabilityZoneInfo.filter((zone) => zone.zoneState.available);
        expect(state("data.zones").names).toEqual(available.map((zone) => zone.zoneName).sort());
      },
    },
  ],
});
