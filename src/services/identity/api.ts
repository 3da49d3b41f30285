import * as v from "valibot";
import type { Recovery } from "../../cloud/recovery/rules.ts";
import { tokenIn } from "../../cloud/recovery/token.ts";
import type { Collection, Row } from "../../cloud/rest/collection.ts";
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
    recovery: { inheritsProject: true, ...recovery },
    ...facts,
  };
}

const token = tokenIn("description");
const named = { token, unique: true, narrowBy: ["name", "domain_id"] };

const projectShape = row({ name: v.string(), description: text });
export type Project = v.InferOutput<typeof projectShape>;

/** A domain is a project too, which only a list with `is_domain` shows. */
export const projects = keystone("project", projectShape, { ...named, narrowBy: [...named.narrowBy, "is_domain"] });

export const projectsOf = (userId: string): Collection<Project> => ({
  ...projects,
  path: ["users", userId, "projects"],
});

const userShape = row({
  description: text,
  default_project_id: text,
  password_expires_at: maybeText,
  options: v.nullish(v.looseObject({ multi_factor_auth_rules: v.nullish(v.array(texts)) }), {}),
});

export const users = keystone("user", userShape, named);

export const groups = keystone("group", row({ description: text }), named);

export const roles = keystone("role", row({}), named);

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

export function applicationCredentialsOf(userId: string): Collection<v.InferOutput<typeof applicationCredentialShape>> {
  const path = ["users", userId, "application_credentials"];
  return keystone("application credential", applicationCredentialShape, { unique: true }, { path });
}

export function accessRulesOf(userId: string): Collection {
  return keystone("access rule", row({}), {}, { path: ["users", userId, "access_rules"] });
}

export function ec2CredentialsOf(userId: string): Collection {
  const path = ["users", userId, "credentials", "OS-EC2"];
  const facts = { path, envelope: "credential", listEnvelope: "credentials", idKey: "access" };
  return keystone("EC2 credential", row({}), { parentId: userId, parents: ["tenant_id"], key: ["tenant_id"] }, facts);
}
