import { part } from "../../kit/part.ts";
import { plainBody, plainValues } from "../../kit/plain.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { instant, utcTime } from "../../kit/timestamps.ts";
import { block, int, string } from "../../schema/field.ts";
import { orders } from "./api.ts";
import { contentType } from "./payload.ts";

const wishes = {
  algorithm: string("The algorithm, such as `aes` or `rsa`.").required(),
  bit_length: int("The key's length in bits.").required(),
  mode: string("The cipher mode, such as `cbc`."),
  name: string("The name of what is generated.").canonical((text) => text.trim()),
  expiration: instant("When the cloud forgets the key."),
  payload_content_type: contentType("The key's media type."),
};

const details = part(orders, {
  fields: {
    meta: block("What to generate.", wishes).list().items({ min: 1, max: 1 }).required().forceNew(),
    created: string("When it was made.").computed(),
    updated: string("When it last changed.").computed(),
  },
  createBody: ({ want }) => ({ meta: plainBody(wishes, want.meta[0] ?? {}) }),
  read({ meta, created, updated }) {
    const expiration = typeof meta.expiration === "string" ? utcTime(meta.expiration) : undefined;
    const unset = { mode: null, name: null, payload_content_type: null };
    return {
      meta: [plainValues(wishes, { ...unset, ...meta, expiration })],
      created: utcTime(created),
      updated: utcTime(updated),
    };
  },
});

export const order = restResource("openstack_keymanager_order_v1", orders, {
  doc: "Has the key manager generate a key or a key pair. Destroying the order leaves what it generated.",
  fields: {
    type: string("`key` gives a secret, and `asymmetric` a container with two.")
      .oneOf("key", "asymmetric")
      .required()
      .forceNew(),
    order_ref: string("Its URL.").computed(),
    secret_ref: string("The URL of the generated secret.").computed(),
    container_ref: string("The URL of the generated container.").computed(),
    creator_id: string("The user who made it.").computed(),
    status: string("Its status.").computed(),
    sub_status: string("The detail of its status.").computed(),
    sub_status_message: string("That detail in words.").computed(),
  },
  ready: ["ACTIVE"],
  timeouts: { create: "30m", delete: "30m" },
}).with(details);
