import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const encrypted = (name, settings) => `
  resource "openstack_blockstorage_volume_type_v3" "type" {
    name = "${name}"
  }
  resource "openstack_blockstorage_volume_type_encryption_v3" "subject" {
    volume_type_id      = openstack_blockstorage_volume_type_v3.type.id
    encryption_provider = "luks"
    ${settings}
  }`;

scenario("a volume type's encryption changes in place", {
  needs: ["real", "admin"],
  steps: [
    {
      hcl: ({ name }) => encrypted(name, `cipher = "aes-xts-plain64"\nkey_size = 256`),
      async check({ fetch }) {
        const expected = { provider: "luks", cipher: "aes-xts-plain64", key_size: 256, control_location: "front-end" };
        expect(await fetch("subject")).toMatchObject(expected);
      },
    },
    {
      hcl: ({ name }) => encrypted(name, `control_location = "back-end"`),
      updates: ["subject"],
      check: async ({ fetch }) =>
        expect(await fetch("subject")).toMatchObject({ cipher: null, key_size: null, control_location: "back-end" }),
    },
  ],
});
