import * as v from "valibot";
import { ApiError, notModelled } from "../core/errors.ts";
import { dig, type Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { badRequest, description, fullName, page, parse, sameKeys, ttl } from "./requests.ts";
import { type Call, changed, newEntry, type Zone } from "./state.ts";

const POOL = "794ccc2c-d751-44fe-b57f-8894c9f5c842";
const NAME_SERVER = "ns1.sandbox.example.";
const FILTERS = sameKeys("name", "type", "email", "status", "description", "ttl");

const email = v.pipe(v.string(), v.regex(/^[^@\s]+@[^@\s]+$/));
const masters = v.optional(v.pipe(v.array(v.string()), v.length(0)));
const creation = v.strictObject({
  name: fullName,
  email,
  description,
  ttl: v.optional(ttl, 3600),
  type: v.optional(v.literal("PRIMARY"), "PRIMARY"),
  masters,
});
const change = v.strictObject({ email: v.optional(email), description, ttl: v.optional(ttl) });

function view(zone: Zone): Json {
  return {
    ...zone,
    pool_id: POOL,
    serial: zone.version,
    masters: [],
    attributes: {},
    transferred_at: null,
    shared: false,
  };
}

function create({ db, body, caller }: Call): Zone {
  if (dig(body, "type") === "SECONDARY" || dig(body, "attributes"))
    throw notModelled("A zone with masters or attributes");
  const { masters: _, ...request } = parse(creation, body);
  const { name } = request;
  if (name.split(".").length < 3) throw new ApiError(400, "invalid_zone_name", "More than one label is required");
  if (db.zones.first("name", name.toLowerCase())) throw new ApiError(409, "duplicate_zone", "Duplicate Zone");
  const zone = db.write(db.zones, {
    ...newEntry(caller.projectId),
    ...request,
    description: request.description ?? null,
  });
  const soa = `${NAME_SERVER} ${zone.email.replace("@", ".")}. 1 3600 600 86400 3600`;
  for (const [type, record] of Object.entries({ SOA: soa, NS: NAME_SERVER })) {
    const place = { zone_id: zone.id, zone_name: name, name, type };
    db.write(db.recordSets, {
      ...newEntry(zone.project_id),
      ...place,
      records: [record],
      ttl: null,
      description: null,
    });
  }
  return zone;
}

export const zoneRoutes: RouteTable<Call> = {
  "GET /zones"(call) {
    const own = call.db.zones.all().filter(({ project_id }) => project_id === call.caller.projectId);
    return page(call, "zones", own, FILTERS, view);
  },
  "POST /zones": (call) => [202, view(create(call))],
  "GET /zones/:id": (call) => view(call.db.zone(call, call.id)),
  "PATCH /zones/:id"(call) {
    const { db, id, body } = call;
    const zone = db.zone(call, id);
    if (zone.action === "DELETE") throw badRequest("Can not update a deleting zone");
    return [202, view(db.write(db.zones, changed(zone, "UPDATE", parse(change, body))))];
  },
  "DELETE /zones/:id"(call) {
    const { db, id } = call;
    const deleteRecordSets = (): void => {
      for (const each of db.recordSets.by("zone_id", id)) db.recordSets.delete(each.id);
    };
    return [202, view(db.write(db.zones, changed(db.zone(call, id), "DELETE"), deleteRecordSets))];
  },
};
