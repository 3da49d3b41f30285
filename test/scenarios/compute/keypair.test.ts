import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { PUBLIC_KEY } from "./public-key.ts";

const keys = ({ name, suffix }, body) => `
  resource "openstack_compute_keypair_v2" "subject" {
    name = "${name}"
    ${body}
  }
  resource "openstack_compute_keypair_v2" "dotted" {
    name       = "${name}${suffix}"
    public_key = "${PUBLIC_KEY}\\n"
  }`;

scenario("key pairs, and who owns them", {
  given: async ({ cloud }) => ({ suffix: (await cloud.has("compute:2.92")) ? "@example.org" : "-plain" }),
  steps: [
    {
      hcl: (given) => keys(given, ""),
      async check({ fetch, state }) {
        const { public_key, fingerprint } = await fetch("subject");
        expect(state("subject")).toMatchObject({ public_key, fingerprint, user_id: "" });
        expect(state("subject").private_key).toContain("PRIVATE KEY");
      },
    },
    {
      hcl: (given) => `${keys(given, `public_key = "${PUBLIC_KEY}\\r\\n"`)}
        data "openstack_compute_keypair_v2" "found" { name = openstack_compute_keypair_v2.dotted.id }
        data "openstack_identity_auth_scope_v3" "me" { name = "me" }`,
      replaces: ["subject"],
      async check({ fetch, state, cloud }) {
        const { public_key, fingerprint, user_id } = await fetch("subject");
        expect([public_key, state("subject").private_key]).toEqual([`${PUBLIC_KEY}\n`, ""]);
        expect(state("data.found")).toMatchObject({ public_key, fingerprint, user_id });
        const me = state("data.me");
        expect(me).toMatchObject({
          id: "me",
          user_id,
          project_id: await cloud.projectId(),
          domain_id: "",
          token_id: null,
        });
        expect(me.roles.map((role) => role.role_name)).toContain("member");
        expect(me.service_catalog.find(({ type }) => type === "compute").endpoints[0].url).toMatch(/^http/);
      },
    },
  ],
});
