import { Hono, type Context as HttpContext } from "hono";
import { ApiError, notModelled } from "../core/errors.ts";
import { dig, isObject, type Json, without } from "../core/json.ts";
import { pickFields } from "../core/query.ts";
import { type Env, queryOf, requireCaller } from "../core/service.ts";
import {
  type Attributes,
  type Changes,
  enforceAdminOnly,
  type Input,
  parseCreate,
  parseUpdate,
  type Schema,
} from "./attributes.ts";
import { badRequest, disallowed, internalError, malformed } from "./errors.ts";
import { type Listing, listPage } from "./listing.ts";
import type { Standard } from "./rows.ts";
import { type Context, type Kind, type NeutronState, owns } from "./state.ts";
import { tagRoutes } from "./tags.ts";

/** What is particular to one kind of object; `collection` adds what all of them share. */
interface Definition<R extends Standard, A extends Attributes, I extends string> extends Schema<A>, Listing {
  path: string;
  kind(db: NeutronState): Kind<R, I>;
  view(ctx: Context, row: R): Json;
  /** Keys of the reply that only admins see. */
  adminView?: string[];
  /** Keys of the view that serve filters and reach nobody. */
  filterOnly?: string[];
  /** What only the reply to a create has. */
  createdView?(row: R): Json;
  /** Which calls policy keeps for admins. */
  adminOnly?: "writes" | "all";
  /** Who may write to a row; its owner by default. */
  mayWrite?(ctx: Context, row: R): boolean;
  bulk?: true | ((ctx: Context, inputs: Input<A>[]) => void);
  beforeList?(ctx: Context): void;
  create(ctx: Context, input: Input<A>): R;
  update?(ctx: Context, row: R, changes: Changes<A>): void;
  remove(ctx: Context, row: R): void;
  /** PUT {path}/{id}/{action}. Without a reply of its own, an action answers with the object. */
  actions?: Record<string, (ctx: Context, row: R, body: unknown) => Json | undefined>;
}

export type Mount = (db: NeutronState, pageSize: number) => Hono<Env>;

function unwrap(body: unknown, singular: string): Json {
  if (!isObject(body)) throw badRequest("body", "Body contains invalid data");
  const given = body[singular];
  if (!isObject(given)) throw malformed(`Unable to find '${singular}' in request body`);
  return given;
}

function checkRevision(header: string | undefined, row: Standard, onTags: boolean): void {
  const wanted = /revision_number=([^,]*)/.exec(header ?? "")?.[1];
  if (wanted === undefined || Number(wanted) === row.revision_number) return;
  if (!/^\d+$/.test(wanted))
    throw badRequest("etag", "Revision number etag must be in the format of revision_number=<int>");
  // The tag controller does not translate the failed constraint.
  if (onTags) throw internalError();
  throw new ApiError(
    412,
    "RevisionNumberConstraintFailed",
    `Constrained to ${wanted}, but current revision is ${row.revision_number}`,
  );
}

export function collection<R extends Standard, const A extends Attributes, I extends string>(
  def: Definition<R, A, I>,
): Mount {
  return (db, pageSize) => {
    const { singular } = def;
    const kind = def.kind(db);
    const plural = kind.name;
    const app = new Hono<Env>().basePath(def.path);

    const handle =
      (work: (ctx: Context, c: HttpContext<Env>) => Response) =>
      (c: HttpContext<Env>): Response =>
        db.store.transaction(() => work({ db, caller: requireCaller(c) }, c));
    const render = (ctx: Context, row: R): Json => {
      const view = def.view(ctx, row);
      return "project_id" in view ? { ...view, tenant_id: view.project_id } : view;
    };
    const hide = (ctx: Context, view: Json): Json =>
      without(view, [...(def.filterOnly ?? []), ...(ctx.caller.admin ? [] : (def.adminView ?? []))]);
    const show = (ctx: Context, id: string): Json => hide(ctx, render(ctx, kind.find(id)));
    const readable = ({ caller }: Context, row: R): boolean =>
      def.adminOnly === "all" ? caller.admin : kind.visible(caller, row);
    const read = (ctx: Context, c: HttpContext<Env>): R => {
      const row = kind.find(c.req.param("id") ?? "", ctx.caller);
      if (!readable(ctx, row)) throw new ApiError(404, "HTTPNotFound", "The resource could not be found.");
      return row;
    };
    const writable = (ctx: Context, c: HttpContext<Env>, action: string): R => {
      const row = read(ctx, c);
      const allowed = def.adminOnly ? ctx.caller.admin : owns(ctx.caller, row) || def.mayWrite?.(ctx, row);
      if (!allowed) throw disallowed(action);
      checkRevision(c.req.header("if-match"), row, action.endsWith(":tags"));
      return row;
    };
    const create = (ctx: Context, items: Json[]): Json[] => {
      const inputs = items.map((item) => parseCreate(def, ctx.caller, item));
      if (def.adminOnly && !ctx.caller.admin) throw disallowed(`create_${singular}`);
      if (typeof def.bulk === "function") def.bulk(ctx, inputs);
      return inputs
        .map((input) => def.create(ctx, input))
        .map((row) => ({ ...show(ctx, row.id), ...def.createdView?.(row) }));
    };

    app.get(
      "/",
      handle((ctx, c) => {
        def.beforeList?.(ctx);
        const { views, links } = listPage(def, new URL(c.req.url), pageSize, {
          candidates: (query) => kind.rows.candidates(query).filter((row) => readable(ctx, row)),
          find: (id) => kind.find(id, ctx.caller),
          render: (row) => render(ctx, row),
        });
        const query = queryOf(c);
        return c.json({
          [plural]: views.map((view) => pickFields(hide(ctx, view), query)),
          [`${plural}_links`]: links,
        });
      }),
    );
    app.post(
      "/",
      handle((ctx, c) => {
        const items = dig(c.get("body"), plural);
        if (!Array.isArray(items))
          return c.json({ [singular]: create(ctx, [unwrap(c.get("body"), singular)])[0] }, 201);
        if (!def.bulk) throw notModelled(`Creating ${plural} in bulk`);
        if (items.length === 0) throw malformed("Resources required");
        const unwrapped = items.map((item) => unwrap({ [singular]: dig(item, singular) ?? item }, singular));
        return c.json({ [plural]: create(ctx, unwrapped) }, 201);
      }),
    );
    app.get(
      "/:id",
      handle((ctx, c) => c.json({ [singular]: pickFields(show(ctx, read(ctx, c).id), queryOf(c)) })),
    );
    app.put(
      "/:id",
      handle((ctx, c) => {
        if (!def.update) throw notModelled(`Updating ${plural}`);
        const changes = parseUpdate(def, unwrap(c.get("body"), singular));
        const row = writable(ctx, c, `update_${singular}`);
        enforceAdminOnly(def, ctx.caller, "update", changes);
        def.update(ctx, row, changes);
        return c.json({ [singular]: show(ctx, row.id) });
      }),
    );
    app.delete(
      "/:id",
      handle((ctx, c) => {
        def.remove(ctx, writable(ctx, c, `delete_${singular}`));
        return c.body(null, 204);
      }),
    );
    for (const [name, action] of Object.entries(def.actions ?? {})) {
      app.put(
        `/:id/${name}`,
        handle((ctx, c) => {
          const row = writable(ctx, c, name);
          return c.json(action(ctx, row, c.get("body")) ?? { [singular]: show(ctx, row.id) });
        }),
      );
    }
    if (def.untagged) return app;
    return app.route(
      "/:id/tags",
      tagRoutes((work) =>
        handle((ctx, c) => {
          const row = c.req.method === "GET" ? read(ctx, c) : writable(ctx, c, `update_${singular}:tags`);
          return work(c, row.tags, (tags) => kind.change(row.id, { tags } as Partial<R>));
        }),
      ),
    );
  };
}
