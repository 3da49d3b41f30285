import { type Context, Hono } from "hono";
import { ApiError, identityErrorBody } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { router } from "../core/router.ts";
import { type Env, PROJECT_IN_URL, requireCaller, type Service } from "../core/service.ts";
import { credentialRoutes } from "./credentials.ts";
import { stableId } from "./directory.ts";
import { ec2Routes } from "./ec2-credentials.ts";
import { forbidden } from "./errors.ts";
import type { Identity, Scope, Token } from "./identity.ts";
import { login } from "./login.ts";
import { projectRoutes } from "./projects.ts";
import { roleRoutes } from "./roles.ts";
import type { Directory } from "./state.ts";
import { userRoutes } from "./users.ts";

function buildCatalog(origin: string, regions: string[], services: Service[], projectId: string): Json[] {
  const names = new Map(services.map(({ type, name }) => [type, name]));
  return [...names].map(([type, name]) => ({
    id: stableId(type),
    type,
    name,
    endpoints: regions.flatMap((region) =>
      services
        .filter((service) => service.type === type && (service.region ?? region) === region)
        .filter(({ catalogPath }) => projectId || !catalogPath?.includes(PROJECT_IN_URL))
        .flatMap(({ prefix, catalogPath = "" }) =>
          ["public", "internal", "admin"].map((facing) => ({
            id: stableId(`${type} ${region} ${facing}`),
            interface: facing,
            region,
            region_id: region,
            url: origin + prefix + catalogPath.replace(PROJECT_IN_URL, projectId),
          })),
        ),
    ),
  }));
}

function scopeView(db: Directory, { target, id }: Scope): Json {
  if (target === "system") return { system: { all: true } };
  return { [target]: db.reference(db.find(target, id)), ...(target === "project" && { is_domain: false }) };
}

function tokenView(
  db: Directory,
  { user, methods, scope, roles, credential, issued, expires }: Token,
  catalog?: Json[],
): Json {
  const time = (at: Date): string => at.toISOString().replace(/\d+Z$/, "000000Z");
  return {
    methods,
    user: { ...db.reference(db.find("user", user.id)), password_expires_at: null },
    audit_ids: [stableId(issued.toISOString()).slice(0, 22)],
    issued_at: time(issued),
    expires_at: time(expires),
    ...(scope && { ...scopeView(db, scope), roles, catalog }),
    ...(credential && {
      application_credential: { id: credential.id, name: credential.name, restricted: !credential.unrestricted },
    }),
  };
}

/** Identity v3, with a catalog of itself and the given services. */
export function keystone(identity: Identity, origin: string, regions: string[], others: Service[]): Service {
  const app = new Hono<Env>();
  const { store, directory: db } = identity;
  const prefix = "/identity";
  const service = { type: "identity", name: "keystone", prefix, catalogPath: "/v3", app, errorBody: identityErrorBody };
  const base = `${origin}${prefix}/v3`;
  const catalog = (projectId: string): Json[] => buildCatalog(origin, regions, [service, ...others], projectId);
  const version = {
    id: "v3.14",
    status: "stable",
    updated: "2020-04-07T00:00:00Z",
    links: [{ rel: "self", href: `${base}/` }],
    "media-types": [{ base: "application/json", type: "application/vnd.openstack.identity-v3+json" }],
  };
  const answer = (c: Context<Env>, id: string, token: Token, status: 200 | 201): Response => {
    const shown = c.req.query("nocatalog") === undefined ? catalog(token.projectId) : undefined;
    return c.json({ token: tokenView(db, token, shown) }, status, { "x-subject-token": id });
  };
  const subject = (c: Context<Env>): [string, Token] => {
    const caller = requireCaller(c);
    const id = c.req.header("x-subject-token") ?? "";
    const token = identity.token(id);
    if (!token) throw new ApiError(404, "TokenNotFound", "Failed to validate token");
    if (!caller.admin && token.user.id !== caller.userId) throw forbidden("identity:validate_token");
    return [id, token];
  };

  app.get("/", (c) => c.json({ versions: { values: [version] } }, 300));
  app.get("/v3", (c) => c.json({ version }));
  app.post("/v3/auth/tokens", (c) => {
    const token = login(identity, c.get("body"));
    return answer(c, identity.issue(token), token, 201);
  });
  app.get("/v3/auth/tokens", (c) => answer(c, ...subject(c), 200));
  app.delete("/v3/auth/tokens", (c) => {
    identity.revoke(subject(c)[0]);
    return c.body(null, 204);
  });
  app.get("/v3/auth/catalog", (c) => {
    const { projectId } = requireCaller(c);
    if (!projectId) throw forbidden("identity:get_auth_catalog");
    return c.json({ catalog: catalog(projectId), links: { self: c.req.url } });
  });
  const tables = [projectRoutes, userRoutes, ...roleRoutes, credentialRoutes, ec2Routes];
  app.route("/v3", router({ store, pageSize: Infinity }, { db, identity, base }, tables));
  return service;
}
