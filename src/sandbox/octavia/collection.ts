import { Hono, type Context as Request } from "hono";
import { dig, type Json, without } from "../core/json.ts";
import { pickFields } from "../core/query.ts";
import { type Env, queryOf, requireCaller } from "../core/service.ts";
import { type Attributes, parse } from "./attributes.ts";
import { forbidden } from "./errors.ts";
import { page } from "./listing.ts";
import type { Context, OctaviaState, Plural, Row } from "./state.ts";

export interface Collection {
  plural: Plural;
  singular: string;
  /** The collection in whose path it lives. */
  under?: Plural;
  attributes: Attributes;
  /** Attributes that are stored and can be filtered by, but are not in a reply. */
  hidden?: string[];
  view?(db: OctaviaState, row: Row): Json;
  create(ctx: Context, values: Json, parent: Row | undefined): Row;
  update(ctx: Context, row: Row, changes: Json): Row;
  remove(ctx: Context, row: Row, query: URLSearchParams): void;
  /** A PUT on the whole collection. */
  replace?(ctx: Context, parent: Row, body: unknown, query: URLSearchParams): void;
}

/** What a new object takes from the one that it is made in. */
export function inside(parent: Row): Pick<Row, "project_id" | "root" | "parent"> {
  return { project_id: parent.project_id, root: parent.root, parent: parent.id };
}

export function routes(spec: Collection, db: OctaviaState, pageSize: number): Hono<Env> {
  const { plural, singular, under, attributes, hidden = [], replace } = spec;
  const path = under ? `/${under}/:parent/${plural}` : `/${plural}`;
  type Work = (c: Request<Env>, ctx: Context, parent: Row | undefined) => Response;

  const handle =
    (work: Work) =>
    (c: Request<Env>): Response => {
      const caller = requireCaller(c);
      return db.network.store.transaction(() =>
        work(c, { db, caller }, under && db.find(under, c.req.param("parent"), caller)),
      );
    };
  const onRow = (work: (c: Request<Env>, ctx: Context, row: Row) => Response): ReturnType<typeof handle> =>
    handle((c, ctx, parent) => work(c, ctx, db.find(plural, c.req.param("id"), ctx.caller, parent)));
  const input = (c: Request<Env>, verb: "POST" | "PUT"): Json =>
    parse(attributes, singular, dig(c.get("body"), singular), verb);
  const show = (c: Request<Env>, id: unknown): Json => {
    const row = db.find(plural, id);
    const stored = without(row, ["root", "parent", ...hidden]);
    return pickFields({ ...stored, tenant_id: row.project_id, ...spec.view?.(db, row) }, queryOf(c));
  };

  const list: Work = (c, { caller }, parent) => {
    const project = c.req.query("project_id") ?? caller.projectId;
    if (!caller.admin && project !== caller.projectId) throw forbidden();
    const all = parent ? db.children(plural, parent) : db.tables[plural].all();
    const visible = all.filter((row) => caller.admin || row.project_id === project);
    const { rows, links } = page(visible, Object.keys(attributes), new URL(c.req.url), pageSize);
    return c.json({ [plural]: rows.map(({ id }) => show(c, id)), [`${plural}_links`]: links });
  };

  const app = new Hono<Env>()
    .get(path, handle(list))
    .post(
      path,
      handle((c, ctx, parent) => c.json({ [singular]: show(c, spec.create(ctx, input(c, "POST"), parent).id) }, 201)),
    )
    .get(
      `${path}/:id`,
      onRow((c, _, row) => c.json({ [singular]: show(c, row.id) })),
    )
    .put(
      `${path}/:id`,
      onRow((c, ctx, row) => c.json({ [singular]: show(c, spec.update(ctx, row, input(c, "PUT")).id) })),
    )
    .delete(
      `${path}/:id`,
      onRow((c, ctx, row) => {
        spec.remove(ctx, row, queryOf(c));
        return c.body(null, 204);
      }),
    );
  if (!replace) return app;
  return app.put(
    path,
    handle((c, ctx, parent) => {
      if (parent) replace(ctx, parent, c.get("body"), queryOf(c));
      return c.body(null, 202);
    }),
  );
}
