import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const flavor = (name, body) => `
  resource "openstack_compute_flavor_v2" "subject" {
    name         = "${name}"
    flavor_id    = "${name}-id"
    ram          = 96
    vcpus        = 1
    disk         = 0
    swap         = 16
    ephemeral    = 1
    rx_tx_factor = 1.1
    ${body}
  }`;

scenario("a private flavor", {
  needs: ["admin"],
  steps: [
    {
      hcl: ({ name }) => flavor(name, 'description = "first"\nextra_specs = { "a:kept" = "1", "a:two words" = "2" }'),
      check: async ({ name, fetch }) =>
        expect(await fetch("subject")).toMatchObject({
          id: `${name}-id`,
          description: "first",
          ram: 96,
          disk: 0,
          swap: 16,
          rxtx_factor: 1.1,
          "OS-FLV-EXT-DATA:ephemeral": 1,
          "os-flavor-access:is_public": false,
          extra_specs: { "a:kept": "1", "a:two words": "2" },
        }),
    },
    {
      hcl: ({ name }) => `${flavor(name, 'extra_specs = { "a:kept" = "3" }')}
        data "openstack_compute_flavor_v2" "by_id" { flavor_id = openstack_compute_flavor_v2.subject.id }
        data "openstack_compute_flavor_v2" "by_name" {
          name    = openstack_compute_flavor_v2.subject.name
          min_ram = 96
        }`,
      updates: ["subject"],
      async check({ name, fetch, state }) {
        const { id, description, extra_specs } = await fetch("subject");
        expect([description || "", extra_specs]).toEqual(["", { "a:kept": "3" }]);
        const expected = { id, flavor_id: id, name, ram: 96, swap: 16, is_public: false, extra_specs };
        expect([state("data.by_id"), state("data.by_name")]).toMatchObject([expected, expected]);
      },
    },
  ],
});
