// The default policy, and the access lists that widen or narrow it.
import * as v from "valibot";
import type { Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import type { Caller } from "../core/service.ts";
import type { Table } from "../core/table.ts";
import { type Call, type Entity, forbidden, now, parse } from "./state.ts";

export type Use = "read" | "change";

const request = v.strictObject({
  read: v.optional(
    v.strictObject({ "project-access": v.optional(v.boolean()), users: v.optional(v.array(v.string())) }),
  ),
});

/** Being an administrator gives no rights in another project. */
export function permitted<R extends Entity>({ projectId, userId, admin }: Caller, row: R, use: Use): R {
  const isOpen = row.acl?.["project-access"] !== false || row.creator_id === userId || admin;
  if ((row.project_id === projectId && isOpen) || (use === "read" && row.acl?.users.includes(userId))) return row;
  throw forbidden();
}

export function aclRoutes(plural: "secrets" | "containers", find: (call: Call, use: Use) => Entity): RouteTable<Call> {
  const save = (call: Call, acl: Entity["acl"]): void => {
    const table: Pick<Table<Entity>, "update"> = call.db[plural];
    table.update(find(call, "change").id, { acl });
  };
  const write = (call: Call, keeps: boolean): Json => {
    const had = find(call, "change").acl;
    const { read } = parse(request, call.body);
    const base = (keeps && had) || { "project-access": true, users: [] };
    if (read) save(call, { ...base, ...read, created: had?.created ?? now(), updated: now() });
    else if (!keeps) save(call, null);
    return { acl_ref: call.db.ref(plural, call.id, "acl") };
  };
  return {
    [`GET /${plural}/:id/acl`]: (call) => ({ read: find(call, "change").acl ?? { "project-access": true } }),
    [`PUT /${plural}/:id/acl`]: (call) => write(call, false),
    [`PATCH /${plural}/:id/acl`]: (call) => write(call, true),
    [`DELETE /${plural}/:id/acl`](call) {
      save(call, null);
      return 200;
    },
  };
}
