import { type Dialect, restRoutes } from "../core/collection.ts";
import { dig, type Json, without } from "../core/json.ts";
import { pickFields } from "../core/listing.ts";
import type { RouteTable } from "../core/router.ts";
import { type Attributes, parse } from "./attributes.ts";
import { forbidden } from "./errors.ts";
import { links, select } from "./listing.ts";
import { requireQuota } from "./quotas.ts";
import type { Call, Context, OctaviaState, Plural, Row } from "./state.ts";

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
  /** By default, it locks the load balancer and deletes the object. */
  remove?(ctx: Context, row: Row, query: URLSearchParams): void;
  /** A PUT on the whole collection. */
  replace?(ctx: Context, parent: Row, body: unknown, query: URLSearchParams): void;
}

/** The fields that a new object inherits from its parent. */
export function inside(parent: Row): Pick<Row, "project_id" | "root" | "parent"> {
  return { project_id: parent.project_id, root: parent.root, parent: parent.id };
}

const OCTAVIA: Dialect<Call> = { createStatus: 201, deleteStatus: 204, links };

export function routes(spec: Collection): RouteTable<Call> {
  const { plural, singular, under, attributes, hidden = [], replace } = spec;
  const path = under ? `/${under}/:parent/${plural}` : `/${plural}`;
  const parentOf = (call: Call): Row | undefined => under && call.db.parentIn(call, under);
  const input = ({ body }: Call, verb: "POST" | "PUT"): Json => parse(attributes, singular, dig(body, singular), verb);

  const table = restRoutes(OCTAVIA, {
    path,
    singular,
    plural,
    find: (call): Row => call.db.find(plural, call.id, call.caller, parentOf(call)),
    view({ db }, { id }) {
      // A write can change the row again after it returned it, as renumbering policies does.
      const row = db.find(plural, id);
      return { ...without(row, ["root", "parent", ...hidden]), tenant_id: row.project_id, ...spec.view?.(db, row) };
    },
    present: ({ query }, view) => pickFields(view, query),
    list(call) {
      const { db, caller, query } = call;
      const parent = parentOf(call);
      if (!caller.admin && (query.get("project_id") ?? caller.projectId) !== caller.projectId) throw forbidden();
      const all = parent ? db.children(plural, parent) : db.tables[plural].all();
      const visible = all.filter((row) => caller.admin || row.project_id === caller.projectId);
      return select(call, visible, Object.keys(attributes));
    },
    create(call) {
      const parent = parentOf(call);
      const row = spec.create(call, input(call, "POST"), parent);
      // Only the new object tells whose quota applies. A refusal undoes it.
      requireQuota(call.db, plural, row.project_id, 0);
      return row;
    },
    update: { parse: (call) => input(call, "PUT"), apply: spec.update },
    remove(call, row) {
      if (spec.remove) return spec.remove(call, row, call.query);
      call.db.lock(row.root);
      call.db.remove(plural, row.id);
    },
  });
  if (replace && under) {
    table[`PUT ${path}`] = (call) => {
      replace(call, call.db.parentIn(call, under), call.body, call.query);
      return 202;
    };
  }
  return table;
}
