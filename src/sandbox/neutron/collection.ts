import { type Dialect, restRoutes } from "../core/collection.ts";
import { ApiError, notModelled } from "../core/errors.ts";
import { dig, type Json } from "../core/json.ts";
import { pickFields } from "../core/listing.ts";
import type { RouteTable } from "../core/router.ts";
import {
  type Attributes,
  type Changes,
  enforceAdminOnly,
  type Input,
  parseCreate,
  parseUpdate,
  type Schema,
  unwrap,
} from "./attributes.ts";
import { badRequest, disallowed, internalError, malformed } from "./errors.ts";
import { type Listing, links, select } from "./listing.ts";
import type { Standard } from "./rows.ts";
import { type Call, type Context, type NeutronState, owns, type StandardTable } from "./state.ts";
import { tagRoutes } from "./tags.ts";
import { enforceQuota } from "./usage.ts";

/** What is particular to one type of object. `collection` adds what all types share. */
interface Definition<R extends Standard, A extends Attributes, I extends string> extends Schema<A>, Listing {
  path: string;
  table(db: NeutronState): StandardTable<R, I>;
  /** For a collection below another object: finds that object, whose project owns the rows. */
  parent?(call: Call): Standard;
  view(ctx: Context, row: R): Json;
  /** Keys of the reply that only admins see. */
  adminView?: string[];
  /** Keys of the view that filters can use, but that no reply shows. */
  filterOnly?: string[];
  /** What only the reply to a create has. */
  createdView?(row: R): Json;
  /** Which calls policy keeps for admins. */
  adminOnly?: "writes" | "all";
  /** Who may write to a row; its owner by default. */
  mayWrite?(ctx: Context, row: R): boolean;
  bulk?: true | ((ctx: Context, inputs: Input<A>[]) => void);
  beforeList?(ctx: Context): void;
  create(call: Call, input: Input<A>): R;
  update?(ctx: Context, row: R, changes: Changes<A>): void;
  remove(ctx: Context, row: R): void;
  /** PUT {path}/{id}/{action}. Without a reply of its own, an action answers with the object. */
  actions?: Record<string, (ctx: Context, row: R, body: unknown) => Json | undefined>;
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

const NEUTRON: Dialect<Call> = { createStatus: 201, deleteStatus: 204, checksBodyFirst: true, links };

export function collection<R extends Standard, const A extends Attributes, I extends string>(
  def: Definition<R, A, I>,
): (db: NeutronState) => RouteTable<Call> {
  return (db) => {
    const { path, singular } = def;
    const table = def.table(db);
    const plural = table.name;

    const view = (call: Call, row: R): Json => {
      const own = def.view(call, row);
      return "project_id" in own ? { ...own, tenant_id: own.project_id } : own;
    };
    const hidden = {
      admin: new Set(def.filterOnly),
      member: new Set([...(def.filterOnly ?? []), ...(def.adminView ?? [])]),
    };
    // This runs for every row of a list, so it avoids the arrays that `without` builds.
    const hide = ({ caller }: Call, whole: Json): Json => {
      const keys = caller.admin ? hidden.admin : hidden.member;
      const shown: Json = {};
      for (const key in whole) if (!keys.has(key)) shown[key] = whole[key];
      return shown;
    };
    const readable = ({ caller }: Call, row: R): boolean =>
      def.adminOnly === "all" ? caller.admin : table.visible(caller, row);
    const read = (call: Call): R => {
      const parent = def.parent?.(call);
      const row = table.find(call.id, call.caller);
      if (parent && parent.id !== dig(row, "parent_id")) throw table.missing(call.id);
      if (!readable(call, row)) throw new ApiError(404, "HTTPNotFound", "The resource could not be found.");
      return row;
    };
    const writable = (call: Call, action: string): R => {
      const row = read(call);
      const allowed = def.adminOnly ? call.caller.admin : owns(call.caller, row) || def.mayWrite?.(call, row);
      if (!allowed) throw disallowed(action);
      checkRevision(call.header("if-match"), row, action.endsWith(":tags"));
      return row;
    };
    const createAll = (call: Call, items: Json[]): R[] => {
      const owner = def.parent && { project_id: def.parent(call).project_id };
      const inputs = items.map((item) => ({ ...parseCreate(def, call.caller, item), ...owner }));
      // The whole request is held against the quota before the policy, or anything that it refers to, is looked at.
      for (const project of new Set(inputs.map((input) => input.project_id))) {
        enforceQuota(db, project, singular, inputs.filter((input) => input.project_id === project).length);
      }
      if (def.adminOnly && !call.caller.admin) throw disallowed(`create_${singular}`);
      if (typeof def.bulk === "function") def.bulk(call, inputs);
      return inputs.map((input) => def.create(call, input)).map(({ id }) => table.find(id));
    };

    const routes = restRoutes(NEUTRON, {
      path,
      singular,
      plural,
      view,
      find: (call, purpose) => (purpose === "show" ? read(call) : writable(call, `${purpose}_${singular}`)),
      present(call, whole, operation, row) {
        const shown = hide(call, whole);
        if (operation === "create") return { ...shown, ...def.createdView?.(row) };
        return operation === "update" ? shown : pickFields(shown, call.query);
      },
      list(call) {
        def.beforeList?.(call);
        return { ...select(call, def, table, def.parent?.(call).id), rowTests: [(row) => readable(call, row)] };
      },
      create(call) {
        const items = dig(call.body, plural);
        if (!Array.isArray(items)) return createAll(call, [unwrap(call.body, singular)])[0] as R;
        if (!def.bulk) throw notModelled(`Creating ${plural} in bulk`);
        if (items.length === 0) throw malformed("Resources required");
        return createAll(
          call,
          items.map((item) => unwrap({ [singular]: dig(item, singular) ?? item }, singular)),
        );
      },
      update: {
        parse({ body }) {
          if (!def.update) throw notModelled(`Updating ${plural}`);
          return parseUpdate(def, unwrap(body, singular));
        },
        apply(call, row, changes) {
          enforceAdminOnly(def, call.caller, "update", changes);
          def.update?.(call, row, changes);
          return table.find(row.id);
        },
      },
      remove: def.remove,
    });
    for (const [name, action] of Object.entries(def.actions ?? {})) {
      routes[`PUT ${path}/:id/${name}`] = (call) =>
        action(call, writable(call, name), call.body) ?? { [singular]: hide(call, view(call, table.find(call.id))) };
    }
    if (def.untagged) return routes;
    // Tags have no prefix such as /qos.
    const tags = tagRoutes(`/${path.split("/").at(-1)}/:id/tags`, {
      read: (call) => read(call).tags,
      readForUpdate: (call) => writable(call, `update_${singular}:tags`).tags,
      save: (call, tags) => table.change(call.id, { tags } as Partial<R>),
    });
    return { ...routes, ...tags };
  };
}
