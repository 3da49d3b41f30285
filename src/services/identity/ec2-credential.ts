import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError } from "../../cloud/errors.ts";
import type { Collection } from "../../cloud/rest/collection.ts";
import { under } from "../../cloud/rest/collection.ts";
import { plainValues } from "../../kit/plain.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import { resource } from "../../schema/definition.ts";
import { ref, string } from "../../schema/field.ts";
import type { Seen } from "../../schema/inferred.ts";
import { ec2Credentials, projects, users } from "./api.ts";
import { currentUserId } from "./fields.ts";

const fields = {
  user_id: ref(users, "The user whom it logs in, by default the provider's.").auto().forceNew(),
  project_id: ref(projects, "The project that it logs in to, by default the provider's.")
    .api("tenant_id")
    .auto()
    .forceNew(),
  access: string("The access key, which is also its id.").computed(),
  secret: string("The secret key, which the state holds unencrypted.").computed().sensitive(),
  trust_id: string("The trust that it was made under, if any.").computed(),
};

async function credentialsOfUser(cloud: Cloud, userId: string | undefined): Promise<Collection> {
  return under(ec2Credentials, userId ?? (await currentUserId(cloud)));
}

export const ec2Credential = resource("openstack_identity_ec2_credential_v3", {
  doc: "An access key and a secret key, for S3 and EC2 clients.",
  fields,
  identity: {
    format: "[<user id>/]<access key>",
    of: (access, { user_id }) => (user_id ? `${user_id}/${access}` : access),
    ofState: ({ id, user_id }, login) => `${user_id || login.userId}/${id}`,
    parse(text) {
      const [, user_id, id] = /^(?:([^/]+)\/)?([^/]+)$/.exec(text) ?? [];
      return id === undefined ? undefined : { id, known: { user_id } };
    },
  },
  // A user may have any number of them for one project.
  keys: { by: [], parent: "user_id" },
  // The rows hold the secret keys, so they are not passed on.
  async *list(op) {
    for (const { id, user_id, tenant_id } of await listedOnce(op, await credentialsOfUser(op.cloud, op.parent))) {
      yield { id, importId: `${user_id}/${id}`, values: { user_id }, projectId: String(tenant_id) };
    }
  },
  async create({ cloud, want }) {
    const tenant_id = want.project_id ?? (await cloud.connection.identity(cloud.deadline.signal)).projectId;
    if (!tenant_id) throw new CloudError("Set project_id, since the provider is not logged in to a project.");
    // The reply has an envelope, and the request has none.
    return (await cloud.create(await credentialsOfUser(cloud, want.user_id), { tenant_id }, { wrap: (body) => body }))
      .id;
  },
  async read({ cloud, id, known }) {
    const row = await cloud.get(await credentialsOfUser(cloud, known.user_id), id);
    return row && (plainValues(fields, row) as Seen<typeof fields>);
  },
  delete: async ({ cloud, id, prior }) => cloud.delete(await credentialsOfUser(cloud, prior.user_id), id),
});
