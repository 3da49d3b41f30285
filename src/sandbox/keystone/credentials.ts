import { randomBytes } from "node:crypto";
import { dig, isObject, type Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { type Call, enforce, listReply } from "./call.ts";
import { duplicate, forbidden, invalid, missing } from "./errors.ts";
import type { Token } from "./identity.ts";
import { type ApplicationCredential, newId } from "./state.ts";

const PATH = "/users/:parent/application_credentials";

function view({ secret: _, expires, ...shown }: ApplicationCredential): Json {
  return { ...shown, expires_at: expires?.replace("Z", "000") ?? null };
}

function build({ user, projectId, roles, credential }: Token, given: unknown): ApplicationCredential {
  if (credential && !credential.unrestricted) throw forbidden("managing additional application credentials");
  if (!isObject(given) || typeof given.name !== "string") throw invalid("'name' is a required property");
  if (!projectId) throw invalid("An application credential needs a token scoped to a project.");
  // Keystone reads a time without a zone as UTC.
  const expires = given.expires_at ? new Date(String(given.expires_at).replace(/(T[\d:.]+)$/, "$1Z")) : undefined;
  if (expires && !(expires > new Date())) throw invalid("The 'expires_at' must be a timestamp that is not before now.");
  const wanted = (Array.isArray(given.roles) ? given.roles : []).map((asked: unknown) => {
    const role = roles.find(({ id, name }) => id === dig(asked, "id") || name === dig(asked, "name"));
    if (!role) throw invalid("Invalid application credential: Could not find role assignment.");
    return role;
  });
  return {
    id: newId(),
    name: given.name,
    description: given.description ?? null,
    secret: given.secret ? String(given.secret) : randomBytes(64).toString("base64url"),
    user_id: user.id,
    project_id: projectId,
    roles: wanted.length > 0 ? wanted : roles,
    unrestricted: given.unrestricted === true,
    expires: expires?.toISOString() ?? null,
  };
}

function owned(call: Call): ApplicationCredential[] {
  enforce(call, "list_application_credentials", call.parent === call.caller.userId);
  return call.db.credentials.by("refers", call.parent).filter(({ user_id }) => user_id === call.parent);
}

function find(call: Call): ApplicationCredential {
  const credential = owned(call).find(({ id }) => id === call.id);
  if (!credential) throw missing("Application Credential", call.id);
  return credential;
}

export const credentialRoutes: RouteTable<Call> = {
  [`POST ${PATH}`](call) {
    const existing = owned(call);
    const token = call.identity.token(call.header("x-auth-token"));
    if (token?.user.id !== call.parent) throw forbidden("identity:create_application_credential");
    const credential = build(token, dig(call.body, "application_credential"));
    if (existing.some(({ name }) => name === credential.name))
      throw duplicate("application_credential", "Duplicate entry");
    call.db.credentials.insert(credential);
    return [201, { application_credential: { ...view(credential), secret: credential.secret } }];
  },
  [`GET ${PATH}`](call) {
    const named = owned(call).filter(({ name }) => name === (call.query.get("name") ?? name));
    return listReply(call, "application_credentials", named, view);
  },
  [`GET ${PATH}/:id`]: (call) => ({ application_credential: view(find(call)) }),
  [`DELETE ${PATH}/:id`](call) {
    call.db.credentials.delete(find(call).id);
    return 204;
  },
};
