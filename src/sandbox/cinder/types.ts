import { randomUUID } from "node:crypto";
import * as v from "valibot";
import { parseBoolean } from "../core/checks.ts";
import { restRoutes } from "../core/collection.ts";
import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { nextLink } from "../core/listing.ts";
import { badRequest, disallowed, notFound } from "./errors.ts";
import { type Call, CINDER, metadata, parse, select, text } from "./requests.ts";
import type { TypeRow } from "./rows.ts";

const creation = v.object({
  name: v.pipe(v.string(), v.nonEmpty()),
  description: text,
  extra_specs: v.optional(metadata),
  "os-volume-type-access:is_public": v.optional(v.boolean(), true),
});

/** The extra specs that Cinder shows to a caller who is no admin. */
const USER_VISIBLE_SPECS = ["RESKEY:availability_zones", "multiattach", "replication_enabled"];

function view({ caller }: Call, type: TypeRow): Json {
  const specs = Object.entries(type.extra_specs).filter(([key]) => caller.admin || USER_VISIBLE_SPECS.includes(key));
  return {
    ...type,
    extra_specs: Object.fromEntries(specs),
    "os-volume-type-access:is_public": type.is_public,
    ...(caller.admin && { qos_specs_id: null }),
  };
}

/** Only an admin can list private types. Undefined stands for both public and private. */
function wantsPublic({ caller, query }: Call): boolean | undefined {
  const asked = caller.admin ? (query.get("is_public") ?? "true") : "true";
  if (/^none$/i.test(asked)) return undefined;
  const wanted = parseBoolean(asked);
  if (wanted === undefined) throw badRequest(`Invalid is_public filter [${asked}]`);
  return wanted;
}

function requireAdmin({ caller }: Call, action: string): void {
  if (!caller.admin) throw disallowed(`volume_extension:type_${action}`);
}

export const typeRoutes = restRoutes(CINDER, {
  path: "/types",
  singular: "volume_type",
  createStatus: 200,
  detail: false,
  // Cinder names this key after the singular.
  links: (call, _, page) => nextLink(call, "volume_type", page),
  find(call, purpose) {
    if (purpose !== "show") requireAdmin(call, purpose);
    const type = call.id === "default" ? call.db.type(call.db.defaultType) : call.db.types.get(call.id);
    if (!type || !(type.is_public || call.caller.admin)) throw notFound("Volume type", call.id);
    return type;
  },
  view,
  list(call) {
    const wanted = wantsPublic(call);
    const rows = call.db.types.all().filter((type) => type.is_public === (wanted ?? type.is_public));
    return select(call, rows, call.caller.admin ? ["name"] : [], { controls: ["is_public"], strictSince: 52 });
  },
  create(call) {
    requireAdmin(call, "create");
    const { types } = call.db;
    const { name, description = null, extra_specs = {}, ...access } = parse(creation, call.body, "volume_type");
    if (types.first("name", name)) throw new ApiError(409, "conflictingRequest", `Volume Type ${name} already exists.`);
    const is_public = access["os-volume-type-access:is_public"];
    return types.insert({ id: randomUUID(), name, description, is_public, extra_specs });
  },
  remove({ db }, { id, name }) {
    const isUsed = db.volumes
      .all()
      .some(
        ({ volume_type_id, status, reserved }) =>
          volume_type_id === id || (status === "retyping" && reserved?.[`volumes_${name}`]),
      );
    if (name === db.defaultType || isUsed) {
      throw badRequest("Target volume type is still in use.");
    }
    db.types.delete(id);
  },
});
