import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const READER = "0123456789abcdef0123456789abcdef";

const configuration = (name, changed) => `
  resource "openstack_keymanager_secret_v1" "subject" {
    name                 = "${name} a+b"
    secret_type          = "passphrase"
    payload              = "pässword\\n"
    payload_content_type = "text/plain"
    expiration           = "2090-01-31T12:00:00Z"
    metadata             = ${changed ? '{ stage = "two", added = "yes" }' : '{ stage = "one", dropped = "soon" }'}
    acl {
      read {
        project_access = ${changed}
        users          = ${changed ? "[]" : `["${READER}"]`}
      }
    }
  }
  resource "openstack_keymanager_secret_v1" "binary" {
    name                     = "${name}-binary"
    algorithm                = "aes"
    bit_length               = 32
    mode                     = "cbc"
    payload                  = "${changed ? "/wABAg==" : "AP8BAg=="}"
    payload_content_type     = "application/octet-stream"
    payload_content_encoding = "base64"
  }
  resource "openstack_keymanager_container_v1" "box" {
    name = "${name}"
    type = "generic"
    secret_refs {
      name       = "${changed ? "renamed" : "password"}"
      secret_ref = openstack_keymanager_secret_v1.subject.secret_ref
    }
    secret_refs {
      secret_ref = openstack_keymanager_secret_v1.binary.secret_ref
    }
    acl {
      read {
        users = ["${READER}"]
      }
    }
  }
  resource "openstack_keymanager_order_v1" "order" {
    type = "key"
    meta {
      name                 = "${name}-ordered"
      algorithm            = "aes"
      bit_length           = 256
      mode                 = "cbc"
      expiration           = "2090-01-31T12:00:00Z"
      payload_content_type = "application/octet-stream"
    }
  }
  data "openstack_keymanager_secret_v1" "text" {
    name              = openstack_keymanager_secret_v1.subject.name
    secret_type       = "passphrase"
    expiration_filter = "gt:2090-01-31T11:00:00Z"
    created_at_filter = "gte:2020-01-01T00:00:00Z"
    updated_at_filter = "lt:2090-01-01T00:00:00Z"
    depends_on        = [openstack_keymanager_secret_v1.subject]
  }
  data "openstack_keymanager_secret_v1" "bytes" {
    name       = openstack_keymanager_secret_v1.binary.name
    algorithm  = "aes"
    bit_length = 32
    mode       = "cbc"
    depends_on = [openstack_keymanager_secret_v1.binary]
  }
  data "openstack_keymanager_container_v1" "found" {
    name       = openstack_keymanager_container_v1.box.name
    depends_on = [openstack_keymanager_container_v1.box]
  }`;

async function isChanged({ http, id, state, fetch }) {
  const get = (path) => http("key-manager").get(`secrets/${id("subject")}/${path}`);
  expect((await get("metadata")).metadata).toEqual({ stage: "two", added: "yes" });
  expect((await get("acl")).read).toMatchObject({ "project-access": true, users: [] });
  const { secret_refs } = await fetch("box");
  expect(Object.fromEntries(secret_refs.map((each) => [each.secret_ref, each.name]))).toEqual({
    [state("subject").secret_ref]: "renamed",
    [state("binary").secret_ref]: null,
  });
  expect(state("data.found")).toMatchObject({ id: id("box"), acl: [{ read: [{ users: [READER] }] }] });
}

/** An import reads no payload, so stating one is an update: see key-manager.real.test.ts. */
const ignoringPayloads = (hcl) => hcl.replace(/^ +payload +=/gm, "lifecycle { ignore_changes = [payload] }\n$&");

scenario("secrets, a container and an order", {
  needs: ["key-manager"],
  async given({ name, http, defer }) {
    defer(async () => {
      const { secrets } = await http("key-manager").get(`secrets?name=${name}-ordered`);
      for (const { secret_ref } of secrets) await http("key-manager").delete(`secrets/${secret_ref.split("/").at(-1)}`);
    });
    return {};
  },
  steps: [
    {
      hcl: ({ name }) => configuration(name, false),
      async check({ http, id, state }) {
        const get = (path, headers?) => http("key-manager").get(`secrets/${id("subject")}/${path}`, headers);
        expect(await get("payload", { accept: "text/plain" })).toBe("pässword\n");
        expect((await get("acl")).read).toMatchObject({ "project-access": false, users: [READER] });
        expect(state("data.text")).toMatchObject({
          id: id("subject"),
          payload: "pässword\n",
          expiration: "2090-01-31T12:00:00Z",
          metadata: { stage: "one", dropped: "soon" },
        });
        expect(state("data.bytes").payload).toBe("AP8BAg==");
        expect(state("order")).toMatchObject({ status: "ACTIVE", secret_ref: expect.stringContaining("/secrets/") });
      },
    },
    {
      hcl: ({ name }) => configuration(name, true),
      updates: ["subject", "box"],
      replaces: ["binary"],
      check: isChanged,
    },
    { hcl: ({ name }) => ignoringPayloads(configuration(name, true)), unchanged: true, check: isChanged },
  ],
});
