import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const snapshot = (name, body, source = "source") => `
  data "openstack_blockstorage_volume_type_v3" "type" {
    name = "__DEFAULT__"
  }
  resource "openstack_blockstorage_volume_v3" "${source}" {
    name        = "${name}"
    size        = 1
    volume_type = data.openstack_blockstorage_volume_type_v3.type.name
  }
  resource "openstack_blockstorage_snapshot_v3" "subject" {
    volume_id = openstack_blockstorage_volume_v3.${source}.id
    ${body}
  }`;

scenario("a snapshot is relabelled in place, and replaced with its volume", {
  steps: [
    {
      hcl: ({ name }) => snapshot(name, `name = "${name}"\ndescription = "first"\nmetadata = { a = "1", b = "2" }`),
      async check({ fetch, http, id, state }) {
        const expected = { volume_id: id("source"), status: "available", size: 1, description: "first" };
        expect(await fetch("subject")).toMatchObject({ ...expected, metadata: { a: "1", b: "2" } });
        const { volume_type } = await http("volume").get(`types/${id("data.type")}`);
        expect([volume_type.name, state("data.type").is_public]).toEqual(["__DEFAULT__", true]);
      },
    },
    {
      hcl: ({ name }) => snapshot(name, `name = "${name}-kept "\nforce = true\nmetadata = { a = "3" }`),
      updates: ["subject"],
      async check({ fetch, name }) {
        const found = await fetch("subject");
        expect([found.name, found.description ?? "", found.metadata]).toEqual([`${name}-kept`, "", { a: "3" }]);
      },
    },
    {
      hcl: ({ name }) => snapshot(name, `name = "${name}"`, "other"),
      replaces: ["subject"],
      check: async ({ fetch, id }) => expect((await fetch("subject")).volume_id).toBe(id("other")),
    },
  ],
});
