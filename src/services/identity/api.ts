import * as v from "valibot";
import { tokenIn } from "../../cloud/recovery/token.ts";
import type { Collection, Row } from "../../cloud/rest/collection.ts";
import { childOf } from "../../cloud/rest/collection.ts";
import type { Recovery } from "../../cloud/rest/recovery-rules.ts";
import { anyObject, maybeText, row, texts } from "../../cloud/rest/shapes.ts";

/** Keystone leaves out text that was never set, so here a missing key is not a hidden one. */
const text = v.nullish(v.string(), "");

function keystone<R extends Row, Name extends string>(
  name: Name,
  shape: v.GenericSchema<unknown, R>,
  recovery: Recovery,
  facts: Partial<Collection<R, Name>> = {},
): Collection<R, Name> {
  const envelope = name.replace(" ", "_");
  return {
    name,
    service: "identity",
    path: [`${envelope}s`],
    envelope,
    listEnvelope: `${envelope}s`,
    shape,
    updateMethod: "PATCH",
    synchronous: true,
    // A `project_id` here says what the object is about, not whose it is.
    ownerKeys: [],
    recovery: { inheritsProject: true, ...recovery },
    ...facts,
  };
}

const token = tokenIn("description");
const named = { token, unique: true, narrowBy: ["name", "domain_id"] };

const paged = { needsLimit: true, bulk: { mayIgnoreLimit: true } };

const projectShape = row({ name: v.string(), description: text });
export type Project = v.InferOutput<typeof projectShape>;

/** A domain is a project too, which only a list with `is_domain` shows. */
export const projects = keystone(
  "project",
  projectShape,
  { ...named, narrowBy: [...named.narrowBy, "is_domain"] },
  paged,
);

const userShape = row({
  description: text,
  default_project_id: text,
  password_expires_at: maybeText,
  options: v.nullish(v.looseObject({ multi_factor_auth_rules: v.nullish(v.array(texts)) }), {}),
});

export const users = keystone("user", userShape, named, paged);

export const domains = { ...projects, listQuery: { is_domain: true } };

export const userProjects = childOf(users, "user_id", { ...projects, bulk: undefined });

export const groups = keystone("group", row({ description: text }), named, paged);

export const groupMembers = childOf(groups, "group_id", { ...users, bulk: undefined });

/** Only for lists: a row has no id. */
export const roleAssignments = keystone("role assignment", row({}), {});

export const roles = keystone("role", row({}), named, { bulk: paged.bulk });

export const services = keystone(
  "service",
  row({ name: text, description: text, type: text }),
  { token, narrowBy: ["type"] },
  { refusedFilters: ["enabled"] },
);

export const endpoints = keystone(
  "endpoint",
  row({ name: text, service_id: v.string() }),
  { token, parents: ["service_id"], key: ["service_id", "interface", "url"], narrowBy: ["service_id"] },
  { refusedFilters: ["name", "region"] },
);

const BY_RESOURCE = ["service_id", "resource_name"];

export const registeredLimits = keystone("registered limit", row({}), {
  token: tokenIn("description", { unset: null }),
  parents: ["service_id"],
  key: [...BY_RESOURCE, "region_id"],
  unique: true,
  narrowBy: BY_RESOURCE,
});

/** Keystone cannot take a limit's description away again, so a limit has no place for a token. */
export const limits = keystone("limit", row({}), {
  parents: ["service_id", "project_id"],
  key: [...BY_RESOURCE, "region_id", "project_id", "domain_id"],
  unique: true,
  narrowBy: BY_RESOURCE,
});

const applicationCredentialShape = row({
  roles: v.array(v.object({ name: v.string() })),
  access_rules: v.nullish(v.array(anyObject), []),
  expires_at: maybeText,
});

export const applicationCredentials = childOf(
  users,
  "user_id",
  keystone("application credential", applicationCredentialShape, { unique: true }),
);

export const credentialAccessRules = childOf(users, "user_id", keystone("access rule", row({}), {}));

export const ec2Credentials = childOf(
  users,
  "user_id",
  keystone(
    "EC2 credential",
    row({}),
    { parents: ["tenant_id"], key: ["tenant_id"] },
    { path: ["credentials", "OS-EC2"], envelope: "credential", listEnvelope: "credentials", idKey: "access" },
  ),
);

/** The ids of federation's objects are names that the user picks. Keystone refuses one that is taken. */
const BY_CHOSEN_ID = { key: ["id"], unique: true };

export const mappings = keystone(
  "mapping",
  row({ rules: v.array(v.unknown()), schema_version: maybeText }),
  BY_CHOSEN_ID,
  { path: ["OS-FEDERATION", "mappings"] },
);

export const identityProviders = keystone(
  "identity provider",
  row({ description: text }),
  { ...BY_CHOSEN_ID, token, narrowBy: ["id"] },
  { path: ["OS-FEDERATION", "identity_providers"] },
);

export const protocols = childOf(
  identityProviders,
  "identity_provider_id",
  keystone("protocol", row({ mapping_id: v.string() }), BY_CHOSEN_ID),
);
