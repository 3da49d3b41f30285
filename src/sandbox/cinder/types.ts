import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { Env } from "../core/service.ts";
import { badRequest, notFound } from "./errors.ts";
import { type Call, metadata, parse, route, text } from "./requests.ts";
import type { TypeRow } from "./rows.ts";
import { type CinderState, DEFAULT_TYPE } from "./state.ts";

const creation = v.object({
  name: v.pipe(v.string(), v.nonEmpty()),
  description: text,
  extra_specs: v.optional(metadata),
});

const view = (type: TypeRow): Json => ({ ...type, is_public: true, "os-volume-type-access:is_public": true });

function requireAdmin({ caller }: Call, action: string): void {
  if (caller.admin) return;
  throw new ApiError(403, "forbidden", `Policy doesn't allow volume_extension:type_${action} to be performed.`);
}

export function typeRoutes(db: CinderState): Hono<Env> {
  const { store, types } = db;
  const find = ({ id }: Call): TypeRow => {
    const type = id === "default" ? db.type(DEFAULT_TYPE) : types.get(id);
    if (!type) throw notFound("Volume type", id);
    return type;
  };
  const create = (call: Call): Json => {
    requireAdmin(call, "create");
    const { name, description = null, extra_specs = {} } = parse(creation, call.body, "volume_type");
    if (types.first("name", name)) throw new ApiError(409, "conflictingRequest", `Volume Type ${name} already exists.`);
    return { volume_type: view(types.insert({ id: randomUUID(), name, description, extra_specs })) };
  };
  const remove = (call: Call): void => {
    requireAdmin(call, "delete");
    const { id, name } = find(call);
    if (name === DEFAULT_TYPE || db.volumes.all().some((volume) => volume.volume_type_id === id)) {
      throw badRequest("Target volume type is still in use.");
    }
    types.delete(id);
  };
  return new Hono<Env>()
    .get(
      "/",
      route(store, 200, () => ({ volume_types: types.all().map(view) })),
    )
    .post("/", route(store, 200, create))
    .get(
      "/:id",
      route(store, 200, (call) => ({ volume_type: view(find(call)) })),
    )
    .delete("/:id", route(store, 202, remove));
}
