import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { checkRecordQuotas, checkRecordSetQuota } from "./quotas.ts";
import { checkRecords, TYPES } from "./records.ts";
import { badRequest, description, fullName, page, parse, sameKeys, ttl, unlessDeleting } from "./requests.ts";
import { forbidden, reaches, scopeOf } from "./scope.ts";
import { type Call, changed, isManaged, newEntry, type RecordSet, type Zone } from "./state.ts";

const FILTERS = { ...sameKeys("name", "type", "ttl", "status", "description"), data: "records" };

const records = v.array(v.string());
const creation = v.strictObject({ name: fullName, type: v.picklist(TYPES), records, description, ttl: v.nullish(ttl) });
const change = v.strictObject({ records: v.optional(records), description, ttl: v.nullish(ttl) });

const view = (row: RecordSet): Json => ({ ...row });

function write({ db }: Call, zone: Zone, row: RecordSet): RecordSet {
  checkRecords(row);
  checkRecordQuotas(db, zone, row);
  return db.write(db.recordSets, row);
}

function find(call: Call): RecordSet {
  const zone = call.db.zone(call, call.parent);
  const row = call.db.recordSets.get(call.id);
  if (row?.zone_id !== zone.id) throw new ApiError(404, "recordset_not_found", "Could not find RecordSet");
  return row;
}

function findChangeable(call: Call, verb: string): RecordSet {
  const row = find(call);
  const zone = unlessDeleting(call.db.zone(call, call.parent));
  if (!call.caller.admin && !reaches(call, row) && !reaches(call, zone)) throw forbidden();
  if (isManaged(row)) throw badRequest(`Managed records may not be ${verb}`);
  return row;
}

function create(call: Call): RecordSet {
  const { db } = call;
  const zone = unlessDeleting(db.zone(call, call.parent));
  const request = parse(creation, call.body);
  const name = request.name.toLowerCase();
  const misplaced = (message: string): ApiError => new ApiError(400, "invalid_recordset_location", message);
  if (!`.${name}`.endsWith(`.${zone.name.toLowerCase()}`))
    throw misplaced("RecordSet is not contained within it's parent zone");
  if (request.type === "CNAME" && name === zone.name.toLowerCase())
    throw misplaced("CNAME recordsets may not be created at the zone apex");
  const others = db.recordSets.by("zone_id", zone.id).filter((each) => each.name.toLowerCase() === name);
  if (others.some(({ type }) => (type === "CNAME") !== (request.type === "CNAME")))
    throw misplaced("CNAME recordsets may not share a name with any other records");
  checkRecordSetQuota(db, zone);
  if (others.some(({ type }) => type === request.type))
    throw new ApiError(409, "duplicate_recordset", "Duplicate RecordSet");
  const values = { ...request, ttl: request.ttl ?? null, description: request.description ?? null };
  const owner = reaches(call, zone) ? zone.project_id : scopeOf(call).project;
  return write(call, zone, { ...newEntry(owner), ...values, zone_id: zone.id, zone_name: zone.name });
}

export const recordSetRoutes: RouteTable<Call> = {
  "GET /recordsets": (call) =>
    page(
      call,
      "recordsets",
      call.db.recordSets.all().filter((row) => reaches(call, row)),
      FILTERS,
      view,
    ),
  "GET /zones/:parent/recordsets": (call) =>
    page(call, "recordsets", call.db.recordSets.by("zone_id", call.db.zone(call, call.parent).id), FILTERS, view),
  "POST /zones/:parent/recordsets": (call) => [202, view(create(call))],
  "GET /zones/:parent/recordsets/:id": (call) => view(find(call)),
  "PUT /zones/:parent/recordsets/:id"(call) {
    const next = changed(findChangeable(call, "updated"), "UPDATE", parse(change, call.body));
    return [202, view(write(call, call.db.zone(call, call.parent), next))];
  },
  "DELETE /zones/:parent/recordsets/:id": (call) => [
    202,
    view(call.db.write(call.db.recordSets, changed(findChangeable(call, "deleted"), "DELETE"))),
  ],
};
