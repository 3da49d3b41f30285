import { CloudError } from "../../cloud/errors.ts";
import { idInUrl } from "../../cloud/rest/collection.ts";
import { findOne } from "../../kit/search.ts";
import { ephemeral, plainRegion } from "../../schema/definition.ts";
import { string } from "../../schema/field.ts";
import { readPayload, secrets } from "./api.ts";

export const ephemeralSecret = ephemeral("openstack_keymanager_secret_v1", {
  doc: "Reads a secret's payload for a write-only argument or a provider, without putting it into a plan or the state.",
  fields: {
    region: plainRegion,
    secret_ref: string("The secret's URL or id. Only the id counts: it is read from the provider's own cloud.")
      .auto()
      .conflicts("name"),
    name: string("The secret's name, which no other secret of the project may have.").auto(),
    payload: string("The secret itself: text as it is, and anything else in base64.").sensitive().computed(),
    payload_content_type: string("The payload's media type.").computed(),
  },
  rules: { secret_ref: ({ secret_ref, name }) => !secret_ref && !name && "or name is required" },
  async read({ cloud, want: { region, secret_ref, name = "" } }) {
    const secret = secret_ref
      ? await cloud.require(secrets, idInUrl(secret_ref))
      : // Barbican decodes a name twice.
        await findOne(cloud, secrets, { name }, { name: encodeURIComponent(name) });
    const payload = await readPayload(cloud, secret);
    // Empty text would go on to be somebody's password.
    if (payload === undefined) throw new CloudError(`The secret ${secret.id} has no payload.`);
    return {
      region,
      secret_ref: String(secret.secret_ref),
      name: String(secret.name ?? ""),
      payload,
      payload_content_type: secret.content_types?.default,
    };
  },
});
