import { randomBytes } from "node:crypto";
import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, unlessHidden } from "../../cloud/errors.ts";
import type { Row } from "../../cloud/rest/collection.ts";
import { under } from "../../cloud/rest/collection.ts";
import { without } from "../../kit/members.ts";
import { plainBody, plainValues } from "../../kit/plain.ts";
import { listedOnce, listedRow } from "../../kit/rest-listing.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { instant, utcTime } from "../../kit/timestamps.ts";
import { resource } from "../../schema/definition.ts";
import { block, bool, string } from "../../schema/field.ts";
import { BY_ID } from "../../schema/identity.ts";
import type { Seen } from "../../schema/inferred.ts";
import { applicationCredentials, credentialAccessRules } from "./api.ts";
import { currentUserId, description } from "./fields.ts";

const plain = {
  name: string("Its name, which is unique among the user's credentials.").required().forceNew(),
  description: description.forceNew(),
  unrestricted: bool("Lets it make and delete other credentials and trusts.").default(false).forceNew(),
  secret: string("Its secret. Without it, one is generated, of which the state holds the only copy, unencrypted.")
    .auto()
    .sensitive()
    .notReadBack()
    .forceNew(),
  project_id: string("The project that it logs in to, which is the provider's.").computed(),
  access_rules: block("The only requests that it may make. Without any, its roles alone decide.", {
    id: string("The rule's id.").computed(),
    service: string("The service's type, such as `compute`.").required(),
    method: string("The HTTP method.").required().oneOf("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"),
    path: string("The path, in which `*` stands for one segment and `**` for any number.").required(),
  })
    .set()
    .forceNew(),
};

/** Keystone never shows a secret again, so only a login can tell whether a credential has this one. */
async function logsIn(cloud: Cloud, id: string, secret: string): Promise<boolean> {
  const body = { auth: { identity: { methods: ["application_credential"], application_credential: { id, secret } } } };
  try {
    await cloud.request({
      service: "identity",
      method: "POST",
      path: ["auth", "tokens"],
      body,
      anonymous: true,
      repeatable: true,
    });
    return true;
  } catch (error) {
    if (error instanceof ApiError && (error.status === 401 || error.notFound)) return false;
    throw error;
  }
}

export const applicationCredential = resource("openstack_identity_application_credential_v3", {
  doc: "A login for a program, on behalf of the provider's user and in the provider's project.",
  fields: {
    ...plain,
    roles: string("The names of its roles, by default all of the user's. It also has the roles that these imply.")
      .canonical(lowerCase)
      .set()
      .auto()
      .forceNew()
      .waitsUntilKnown(),
    expires_at: instant("When it stops working.").forceNew(),
  },
  identity: BY_ID,
  keys: { by: [["name"]] },
  async *list(op) {
    const own = under(applicationCredentials, await currentUserId(op.cloud));
    for (const row of await listedOnce(op, own)) {
      yield { ...listedRow(own, row, { name: row.name }), projectId: String(row.project_id) };
    }
  },
  async create({ cloud, want, record }) {
    // The form that Keystone gives its own.
    const secret = want.secret ?? randomBytes(64).toString("base64url");
    const body = {
      ...plainBody(plain, want),
      secret,
      roles: want.roles.length > 0 ? want.roles.map((name) => ({ name })) : undefined,
      expires_at: want.expires_at && utcTime(want.expires_at),
    };
    // Another state may have been given the same secret, so only a generated one is proof.
    const proves = want.secret
      ? undefined
      : (through: Cloud, { id }: Row): Promise<boolean> => logsIn(through, id, secret);
    const { id } = await cloud.create(under(applicationCredentials, await currentUserId(cloud)), body, { proves });
    record({ secret });
    return id;
  },
  async read({ cloud, id, known }) {
    const row = await cloud.get(under(applicationCredentials, await currentUserId(cloud)), id);
    if (!row) return undefined;
    const held = row.roles.map(({ name }) => name);
    // Roles cannot be added later, so those beyond the ones asked for are implied by them.
    const asAsked = known.roles.length > 0 && without(known.roles, held, lowerCase).length === 0;
    return {
      ...(plainValues(plain, row) as Seen<typeof plain>),
      roles: asAsked ? known.roles : held,
      expires_at: row.expires_at && utcTime(row.expires_at),
    };
  },
  async delete({ cloud, id, prior }) {
    const userId = await currentUserId(cloud);
    await cloud.delete(under(applicationCredentials, userId), id);
    // Rules outlive their credential. Keystone forbids deleting one that another credential shares.
    for (const rule of prior.access_rules)
      if (rule.id) await unlessHidden(cloud.delete(under(credentialAccessRules, userId), rule.id));
  },
});
