import { erasesItself } from "../../kit/erasures.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { instant, utcTime } from "../../kit/timestamps.ts";
import { int, string } from "../../schema/field.ts";
import { acl } from "./acl.ts";
import { secrets } from "./api.ts";
import { metadata } from "./metadata.ts";
import { contentTypes, payload } from "./payload.ts";

const lifetime = part(secrets, {
  fields: {
    expiration: instant("When the cloud forgets it.").forceNew(),
    created_at: string("When it was made.").computed(),
    updated_at: string("When it last changed.").computed().follows("acl", "metadata"),
  },
  createBody: ({ want }) => ({ expiration: want.expiration }),
  read: ({ expiration, created, updated }) => ({
    expiration: expiration && utcTime(expiration),
    created_at: utcTime(created),
    updated_at: utcTime(updated),
  }),
});

export const secret = restResource("openstack_keymanager_secret_v1", secrets, {
  doc: "A secret in the key manager, such as a password, a key or a certificate.",
  erases: erasesItself("the secret"),
  fields: {
    name: string("Its name.")
      .canonical((text) => text.trim())
      .forceNew(),
    secret_type: string("What kind of secret it is.")
      .oneOf("symmetric", "public", "private", "passphrase", "certificate", "opaque")
      .auto()
      .forceNew(),
    algorithm: string("The algorithm that it is for, as a note.").canonical(lowerCase).auto().forceNew(),
    bit_length: int("Its length in bits, as a note.").whenEmpty({ zero: "unset" }).auto().forceNew(),
    mode: string("The cipher mode that it is for, as a note.").canonical(lowerCase).auto().forceNew(),
    secret_ref: string("Its URL, by which containers and other services name it.").computed(),
    content_types: contentTypes,
    creator_id: string("The user who made it.").computed(),
    status: string("Its status.").computed(),
  },
  ready: ["ACTIVE"],
  timeouts: { create: "30m", update: "30m", delete: "30m" },
})
  .with(lifetime)
  .with(acl(secrets))
  .with(payload)
  .with(metadata);
