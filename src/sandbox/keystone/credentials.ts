import { randomBytes } from "node:crypto";
import { type Context, Hono } from "hono";
import { ApiError } from "../core/errors.ts";
import { dig, isObject, type Json } from "../core/json.ts";
import { type Env, requireCaller } from "../core/service.ts";
import { forbidden, invalid, missing } from "./errors.ts";
import type { ApplicationCredential, Identity, Token } from "./identity.ts";

function view({ id, name, description, user, project, roles, unrestricted, expires }: ApplicationCredential): Json {
  const expires_at = expires?.toISOString().replace("Z", "000") ?? null;
  return { id, name, description, user_id: user.id, project_id: project.id, roles, unrestricted, expires_at };
}

function build({ user, scope, roles, credential }: Token, given: unknown): ApplicationCredential {
  if (credential && !credential.unrestricted) throw forbidden("managing additional application credentials");
  if (!isObject(given) || typeof given.name !== "string") throw invalid("'name' is a required property");
  if (!scope || !("project" in scope)) throw invalid("An application credential needs a token scoped to a project.");
  // Keystone reads a time without a zone as UTC.
  const expires = given.expires_at ? new Date(String(given.expires_at).replace(/(T[\d:.]+)$/, "$1Z")) : undefined;
  if (expires && !(expires > new Date())) throw invalid("The 'expires_at' must be a timestamp that is not before now.");
  const wanted = (Array.isArray(given.roles) ? given.roles : []).map((asked: unknown) => {
    const role = roles.find(({ id, name }) => id === dig(asked, "id") || name === dig(asked, "name"));
    if (!role) throw invalid("Invalid application credential: Could not find role assignment.");
    return role;
  });
  return {
    id: randomBytes(16).toString("hex"),
    name: given.name,
    description: given.description ?? null,
    secret: given.secret ? String(given.secret) : randomBytes(64).toString("base64url"),
    user,
    project: scope.project,
    roles: wanted.length > 0 ? wanted : roles,
    unrestricted: given.unrestricted === true,
    expires,
  };
}

/** The routes below /users/:user/application_credentials. */
export function credentialRoutes(identity: Identity): Hono<Env> {
  const owned = (c: Context<Env>): ApplicationCredential[] => {
    const { userId, admin } = requireCaller(c);
    if (!admin && userId !== c.req.param("user")) throw forbidden("identity:list_application_credentials");
    return [...identity.credentials.values()].filter(({ user }) => user.id === c.req.param("user"));
  };
  const one = (c: Context<Env>): ApplicationCredential => {
    const credential = owned(c).find(({ id }) => id === c.req.param("id"));
    if (!credential) throw missing("Application Credential", c.req.param("id"));
    return credential;
  };
  return new Hono<Env>()
    .post("/", (c) => {
      const existing = owned(c);
      const token = identity.token(c.req.header("x-auth-token"));
      if (!token || token.user.id !== c.req.param("user")) throw forbidden("identity:create_application_credential");
      const credential = build(token, dig(c.get("body"), "application_credential"));
      if (existing.some(({ name }) => name === credential.name)) {
        throw new ApiError(
          409,
          "Conflict",
          "Conflict occurred attempting to store application_credential - Duplicate entry.",
        );
      }
      identity.credentials.set(credential.id, credential);
      return c.json({ application_credential: { ...view(credential), secret: credential.secret } }, 201);
    })
    .get("/", (c) => {
      const named = owned(c).filter(({ name }) => name === (c.req.query("name") ?? name));
      return c.json({ application_credentials: named.map(view), links: { next: null, previous: null } });
    })
    .get("/:id", (c) => c.json({ application_credential: view(one(c)) }))
    .delete("/:id", (c) => {
      identity.credentials.delete(one(c).id);
      return c.body(null, 204);
    });
}
