import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const federation = (name, { claim, mapping = "first", provider = "", protocol = "" }) => `
  resource "openstack_identity_mapping_v3" "mapping" {
    name  = "${name}-${mapping}"
    rules = <<-JSON
      [ { "remote": [{ "type": "${claim}" }], "local": [{ "user": { "name": "{0}" } }] } ]
    JSON
  }
  resource "openstack_identity_provider_v3" "subject" {
    name      = "${name}"
    domain_id = "default"
    ${provider}
  }
  resource "openstack_identity_protocol_v3" "protocol" {
    name                 = "openid"
    identity_provider_id = openstack_identity_provider_v3.subject.id
    mapping_id           = openstack_identity_mapping_v3.mapping.id
    ${protocol}
  }`;

scenario("an identity provider, its protocol and its mapping change in place", {
  needs: ["real", "admin"],
  steps: [
    {
      hcl: ({ name }) =>
        federation(name, {
          claim: "REMOTE_USER",
          provider: `description = "staff"\nremote_ids = ["https://${name}.invalid"]\nauthorization_ttl = 0`,
          protocol: `remote_id_attribute = "HTTP_OIDC_ISS"`,
        }),
      async check({ fetch, name }) {
        const expected = { id: name, enabled: true, description: "staff", authorization_ttl: 0 };
        expect(await fetch("subject")).toMatchObject({ ...expected, remote_ids: [`https://${name}.invalid`] });
        expect(await fetch("protocol")).toMatchObject({ id: "openid", mapping_id: `${name}-first` });
      },
      import: true,
    },
    {
      hcl: ({ name }) => federation(name, { claim: "OIDC-email", provider: "enabled = false" }),
      updates: ["subject", "mapping", "protocol"],
      async check({ fetch }) {
        expect(await fetch("subject")).toMatchObject({ enabled: false, remote_ids: [], authorization_ttl: null });
        expect((await fetch("mapping")).rules[0].remote).toEqual([{ type: "OIDC-email" }]);
      },
    },
    {
      hcl: ({ name }) => federation(name, { claim: "OIDC-email", mapping: "second" }),
      replaces: ["mapping"],
      updates: ["protocol"],
      async check({ fetch, name }) {
        expect(await fetch("protocol")).toMatchObject({ mapping_id: `${name}-second` });
      },
    },
  ],
});
