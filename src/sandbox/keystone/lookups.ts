import { type Context, Hono } from "hono";
import type { Json } from "../core/json.ts";
import { type Caller, type Env, queryOf, requireCaller } from "../core/service.ts";
import { DOMAIN, type Named, PROJECTS, rolesOn, USERS } from "./directory.ts";
import { forbidden, missing } from "./errors.ts";

interface EntryType {
  entries: Named[];
  fields: Json;
  /** The one entry that a member may read. */
  own(caller: Caller): string;
}

const KINDS = {
  project: {
    entries: PROJECTS,
    fields: { domain_id: DOMAIN.id, parent_id: DOMAIN.id, description: "", is_domain: false, tags: [] },
    own: (caller) => caller.projectId,
  },
  user: { entries: USERS, fields: { domain_id: DOMAIN.id, password_expires_at: null }, own: (caller) => caller.userId },
  domain: { entries: [DOMAIN], fields: { description: "The default domain", tags: [] }, own: () => DOMAIN.id },
} satisfies Record<string, EntryType>;

/** The read-only calls with which clients turn names into ids. */
export function lookupRoutes(base: string): Hono<Env> {
  const app = new Hono<Env>();
  const view = (kind: string, { fields }: EntryType, entry: Named): Json => ({
    ...entry,
    ...fields,
    enabled: true,
    options: {},
    links: { self: `${base}/${kind}s/${entry.id}` },
  });
  const list = (c: Context<Env>, kind: string, rows: Json[]): Response => {
    const filters = [...queryOf(c)];
    const fits = (row: Json): boolean =>
      filters.every(([key, value]) => !(key in row) || String(row[key]).toLowerCase() === value.toLowerCase());
    return c.json({ [`${kind}s`]: rows.filter(fits), links: { self: c.req.url, next: null, previous: null } });
  };

  for (const [name, kind] of Object.entries<EntryType>(KINDS)) {
    app.get(`/${name}s`, (c) => {
      if (!requireCaller(c).admin) throw forbidden(`identity:list_${name}s`);
      return list(
        c,
        name,
        kind.entries.map((entry) => view(name, kind, entry)),
      );
    });
    app.get(`/${name}s/:id`, (c) => {
      const caller = requireCaller(c);
      const id = c.req.param("id");
      if (!caller.admin && id !== kind.own(caller)) throw forbidden(`identity:get_${name}`);
      const entry = kind.entries.find((one) => one.id === id);
      if (!entry) throw missing(name, id);
      return c.json({ [name]: view(name, kind, entry) });
    });
  }
  return app.on("GET", ["/auth/projects", "/users/:user/projects"], (c) => {
    const caller = requireCaller(c);
    const id = c.req.param("user") ?? caller.userId;
    if (!caller.admin && id !== caller.userId) throw forbidden("identity:list_user_projects");
    const user = USERS.find((one) => one.id === id);
    if (!user) throw missing("user", id);
    const projects = PROJECTS.filter((project) => rolesOn(user, { project }).length > 0);
    return list(
      c,
      "project",
      projects.map((project) => view("project", KINDS.project, project)),
    );
  });
}
