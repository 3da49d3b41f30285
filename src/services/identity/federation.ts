import type { Cloud } from "../../cloud/cloud.ts";
import { parseJson } from "../../cloud/json.ts";
import { type Body, type Collection, type Row, unwrap, wrap } from "../../cloud/rest/collection.ts";
import { part } from "../../kit/part.ts";
import { byId, requirement } from "../../kit/prerequisites.ts";
import { replaceWithNew } from "../../kit/replacement.ts";
import { type RestResource, restResource } from "../../kit/rest-resource.ts";
import { sortedJson } from "../../kit/text-fields.ts";
import { fitsInUrl } from "../../kit/url-keys.ts";
import { bool, type Field, int, ref, string } from "../../schema/field.ts";
import type { Known } from "../../schema/inferred.ts";
import type { Fields } from "../../schema/spec.ts";
import { isRecord, NOT_READ } from "../../schema/values.ts";
import { identityProviders, mappings, projects, protocols } from "./api.ts";
import { description } from "./fields.ts";

const LONGEST = 64;

const fitsColumn = (text: string): string | undefined =>
  text.length > LONGEST ? `must be ${LONGEST} characters long at most` : undefined;

const chosenId = (doc: string): Field<string, "required"> =>
  string(doc)
    .check(fitsColumn)
    .check((name) => (fitsInUrl(name) ? undefined : 'must be ASCII without "/", and not end in ".json" or ".xml"'))
    .api("id")
    .required()
    .forceNew()
    .waitsUntilKnown();

/** The create is a PUT to the chosen id. It is sent once, since the conflict of a repeat would not tell whose object that is. */
async function createAtId(cloud: Cloud, collection: Collection, body: Body): Promise<string> {
  const send = async ({ id, ...sent }: Body): Promise<Body> => {
    const request = { method: "PUT", body: wrap(collection, sent), repeatable: false } as const;
    return unwrap(collection, (await cloud.call(collection, [String(id)], request)).body);
  };
  return (await cloud.createBy({ collection, body, send })).id;
}

function createdAtId<R extends Row, F extends Fields>(assembled: RestResource<R, F>): RestResource<R, F> {
  return assembled.override((base) => ({
    create: async (op) => createAtId(op.cloud, base.collectionOf(op.want as Known<F>), await assembled.createBody(op)),
  }));
}

function checkRules(text: string): string | undefined {
  const list = parseJson(text);
  const isRule = (rule: unknown): boolean => isRecord(rule) && Array.isArray(rule.local) && Array.isArray(rule.remote);
  const isSound = Array.isArray(list) && list.length > 0 && list.every(isRule);
  return isSound ? undefined : 'must be a JSON list of rules, each with the lists "local" and "remote"';
}

const rulesBody = (want: { rules: string; schema_version: string | undefined }): Body => ({
  rules: parseJson(want.rules),
  schema_version: want.schema_version,
});

/** An update needs the rules, and resets a version that it does not state. */
const rules = part(mappings, {
  fields: {
    rules: string("The list of rules, as JSON. Spacing and key order mean nothing.")
      .canonical((text) => sortedJson(parseJson(text) ?? text))
      .check(checkRules)
      .required(),
    schema_version: string("The version of the rules' syntax. Older releases of Keystone have none.")
      .oneOf("1.0", "2.0")
      .auto(),
  },
  createBody: ({ want }) => rulesBody(want),
  updateBody: ({ want }) => rulesBody(want),
  read: (row) => ({ rules: sortedJson(row.rules), schema_version: row.schema_version }),
});

export const mapping = createdAtId(
  restResource("openstack_identity_mapping_v3", mappings, {
    doc: "Rules that turn what an identity provider says of a person into a user, groups and projects.",
    fields: { name: chosenId("Its name, which is also its id.") },
    identity: { format: "<name>" },
  }).with(rules),
);

export const identityProvider = createdAtId(
  restResource("openstack_identity_provider_v3", identityProviders, {
    doc:
      "An outside service whose logins Keystone trusts. Deleting it deletes its protocols, " +
      "and Keystone forgets which users came from it.",
    fields: {
      name: chosenId("Its name, which is also its id and part of its login URL."),
      // Without one, Keystone makes a domain that nothing ever deletes.
      domain_id: string("The domain that its users are put in.").required().forceNew().waitsUntilKnown(),
      description,
      enabled: bool("Whether its logins are accepted.").default(true),
      remote_ids: string("The issuers or entity ids that it goes by. No other provider may have them.").set(),
      authorization_ttl: int("For how many minutes a login's group memberships last. Unset, the cloud's default holds.")
        .check((minutes) => (minutes < 0 ? "must not be negative" : undefined))
        .whenEmpty({ zero: "value" }),
    },
    identity: { format: "<name>" },
    prerequisites: (planned) => requirement(["identity_project_v3"], byId(projects))("domain_id", planned.domain_id),
  }),
);

const provider = part(protocols, {
  fields: {
    identity_provider_id: ref(identityProviders, "Its identity provider.").required().forceNew().waitsUntilKnown(),
  },
  plan: (draft) => replaceWithNew(draft, "identity_provider_id", "openstack_identity_provider_v3"),
  read: (_, { known }) => ({ identity_provider_id: known.identity_provider_id ?? NOT_READ }),
});

/** Keystone fails on an update that does not name the mapping. */
const translation = part(protocols, {
  fields: {
    mapping_id: ref(mappings, "The mapping that its logins go through.").required(),
    remote_id_attribute: string(
      "The attribute of a login that names its issuer, such as `HTTP_OIDC_ISS`. Keystone never shows it.",
    )
      .check(fitsColumn)
      .notReadBack(),
  },
  createBody: ({ want }) => ({ mapping_id: want.mapping_id, remote_id_attribute: want.remote_id_attribute }),
  updateBody: ({ want, changed }) => ({
    mapping_id: want.mapping_id,
    remote_id_attribute: changed("remote_id_attribute") ? (want.remote_id_attribute ?? "") : undefined,
  }),
  read: ({ mapping_id }) => ({ mapping_id, remote_id_attribute: NOT_READ }),
});

export const protocol = createdAtId(
  restResource("openstack_identity_protocol_v3", protocols, {
    doc: "A way to log in through an identity provider. When it is deleted, Keystone forgets which users came by it.",
    fields: { name: chosenId("Its name, such as `openid` or `saml2`, which is part of the login URL.") },
    idHasParent: true,
    prerequisites: (planned) => [
      ...requirement(["identity_provider_v3"], byId(identityProviders))(
        "identity_provider_id",
        planned.identity_provider_id,
      ),
      ...requirement(["identity_mapping_v3"], byId(mappings))("mapping_id", planned.mapping_id),
    ],
  })
    .with(provider)
    .with(translation),
);
