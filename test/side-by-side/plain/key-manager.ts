import { scenario } from "../../support/scenario.ts";

// Upstream cannot look up a secret with a plus sign in its name.
const configuration = (name, n) => `
  resource "openstack_keymanager_secret_v1" "text" {
    name                 = "${name}"
    secret_type          = "passphrase"
    payload              = "made up"
    payload_content_type = "text/plain"
    expiration           = "2090-01-31T12:00:00Z"
    metadata             = { step = "${n}" }
    acl {
      read {
        project_access = ${n > 1}
        users          = ["0123456789abcdef0123456789abcdef"]
      }
    }
  }
  resource "openstack_keymanager_secret_v1" "binary" {
    name                     = "${name}-binary"
    algorithm                = "aes"
    bit_length               = 32
    mode                     = "cbc"
    payload                  = "AP8BAg=="
    payload_content_type     = "application/octet-stream"
    payload_content_encoding = "base64"
  }
  resource "openstack_keymanager_container_v1" "box" {
    name = "${name}"
    type = "generic"
    secret_refs {
      name       = "step-${n}"
      secret_ref = openstack_keymanager_secret_v1.text.secret_ref
    }
  }
  resource "openstack_keymanager_order_v1" "order" {
    type = "key"
    meta {
      name       = "${name}-ordered"
      algorithm  = "aes"
      bit_length = 256
      mode       = "cbc"
    }
  }`;

const lookup = (type, label) => `
  data "openstack_keymanager_${type}_v1" "${label}" {
    name       = openstack_keymanager_${type}_v1.${label}.name
    depends_on = [openstack_keymanager_${type}_v1.${label}]
  }`;

const lookups = lookup("secret", "text") + lookup("secret", "binary") + lookup("container", "box");

scenario("plain secrets, with a container and an order", {
  needs: ["real", "key-manager"],
  async given({ name, http, defer }) {
    defer(async () => {
      const { secrets } = await http("key-manager").get(`secrets?name=${name}-ordered`);
      for (const { secret_ref } of secrets) await http("key-manager").delete(`secrets/${secret_ref.split("/").at(-1)}`);
    });
    return {};
  },
  steps: [{ hcl: ({ name }) => configuration(name, 1) }, { hcl: ({ name }) => configuration(name, 2) + lookups }],
});
