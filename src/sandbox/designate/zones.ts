import { isIP } from "node:net";
import * as v from "valibot";
import { isOn, textMap } from "../core/checks.ts";
import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { checkRecordSetQuota, checkZoneQuota } from "./quotas.ts";
import { description, fullName, invalidObject, page, parse, sameKeys, ttl, unlessDeleting } from "./requests.ts";
import { scopeOf } from "./scope.ts";
import { type Call, changed, type DesignateState, newEntry, type Zone } from "./state.ts";

const POOL = "794ccc2c-d751-44fe-b57f-8894c9f5c842";
const NAME_SERVER = "ns1.sandbox.example.";
const OPERATOR = "hostmaster@example.com";
const FILTERS = sameKeys("name", "type", "email", "status", "description", "ttl");

const master = v.pipe(
  v.string(),
  v.check((text) => isIP(text.replace(/^([^:]*):\d+$/, "$1")) > 0),
  v.transform((text) => text.replace(/^([^:]*):53$/, "$1")),
);
const change = v.strictObject({
  email: v.optional(v.pipe(v.string(), v.regex(/^[^@\s]+@[^@\s]+$/))),
  description,
  ttl: v.optional(ttl),
  masters: v.optional(v.array(master)),
});
const creation = v.strictObject({
  ...change.entries,
  name: fullName,
  type: v.optional(v.picklist(["PRIMARY", "SECONDARY"]), "PRIMARY"),
  attributes: v.optional(textMap(v.string(), v.string()), {}),
});

function view({ db }: Call, zone: Zone): Json {
  const shared = db.shares.first("zone_id", zone.id) !== undefined;
  return { ...zone, pool_id: POOL, serial: zone.version, transferred_at: null, shared };
}

/** A secondary zone has masters, and gets its address and time to live from them. */
function checkForType(type: string, request: v.InferOutput<typeof change>, masters: string[]): void {
  if (type === "PRIMARY") {
    if (masters.length > 0) throw invalidObject("'masters' has more items than allowed");
  } else if (masters.length === 0) throw invalidObject("'masters' is a required property");
  else if (request.email !== undefined || request.ttl !== undefined)
    throw invalidObject("'email' and 'ttl' can't be specified when type is SECONDARY");
}

const isBelow = (child: { name: string }, parent: { name: string }): boolean =>
  child.name.toLowerCase().endsWith(`.${parent.name.toLowerCase()}`);

function checkName(db: DesignateState, project: string, zone: { name: string }): void {
  if (zone.name.split(".").length < 3) throw new ApiError(400, "invalid_zone_name", "More than one label is required");
  if (db.zones.first("name", zone.name.toLowerCase())) throw new ApiError(409, "duplicate_zone", "Duplicate Zone");
  const foreign = db.zones.all().filter(({ project_id }) => project_id !== project);
  if (foreign.some((other) => isBelow(zone, other)))
    throw new ApiError(403, "illegal_child", "Unable to create subzone in another tenants zone");
  if (foreign.some((other) => isBelow(other, zone)))
    throw new ApiError(
      403,
      "illegal_parent",
      "Unable to create zone because another tenant owns a subzone of the zone",
    );
}

function addOwnRecords(db: DesignateState, zone: Zone): void {
  const { id: zone_id, name } = zone;
  const SOA = `${NAME_SERVER} ${zone.email.replace("@", ".")}. 1 3600 600 86400 3600`;
  for (const [type, record] of Object.entries(zone.type === "PRIMARY" ? { SOA, NS: NAME_SERVER } : { SOA })) {
    checkRecordSetQuota(db, zone);
    const values = { zone_id, zone_name: name, name, type, records: [record], ttl: null, description: null };
    db.write(db.recordSets, { ...newEntry(zone.project_id), ...values });
  }
}

function create(call: Call): Zone {
  const { db } = call;
  const { project } = scopeOf(call);
  const request = parse(creation, call.body);
  const { email = OPERATOR, masters = [], ttl = 3600, description = null } = request;
  checkForType(request.type, request, masters);
  if (request.type === "PRIMARY" && !request.email) throw invalidObject("'email' is a required property");
  checkZoneQuota(db, project);
  checkName(db, project, request);
  const zone = db.write(db.zones, { ...newEntry(project), ...request, email, masters, ttl, description });
  addOwnRecords(db, zone);
  return zone;
}

function remove(call: Call): Zone {
  const { db, id } = call;
  const zone = db.ownZone(call, id);
  const shares = db.shares.by("zone_id", id);
  if (shares.length > 0 && !isOn(call.header("x-designate-delete-shares")))
    throw new ApiError(400, "zone_is_shared", "This zone is shared with other projects, please remove these shares.");
  if (db.zones.all().some((other) => isBelow(other, zone)))
    throw new ApiError(400, "zone_has_sub_zone", "Please delete any subzones before deleting this zone");
  for (const share of shares) db.shares.delete(share.id);
  return db.write(db.zones, changed(zone, "DELETE"), () => {
    for (const each of db.recordSets.by("zone_id", id)) db.recordSets.delete(each.id);
  });
}

export const zoneRoutes: RouteTable<Call> = {
  "GET /zones"(call) {
    scopeOf(call); // A member's headers are refused even if there is no zone.
    const seen = call.db.zones.all().filter((zone) => call.db.sees(call, zone));
    return page(call, "zones", seen, FILTERS, (zone) => view(call, zone));
  },
  "POST /zones": (call) => [202, view(call, create(call))],
  "GET /zones/:id": (call) => view(call, call.db.zone(call, call.id)),
  "PATCH /zones/:id"(call) {
    const { db, id, body } = call;
    const zone = unlessDeleting(db.ownZone(call, id));
    const request = parse(change, body);
    checkForType(zone.type, request, request.masters ?? zone.masters);
    return [202, view(call, db.write(db.zones, changed(zone, "UPDATE", request)))];
  },
  "DELETE /zones/:id": (call) => [202, view(call, remove(call))],
};
