import { isIP } from "node:net";
import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { badRequest, description, fullName, page, parse, sameKeys, ttl } from "./requests.ts";
import { type Call, changed, newEntry, type RecordSet } from "./state.ts";

const TYPES = ["A", "AAAA", "CAA", "CERT", "CNAME", "MX", "NAPTR", "NS", "PTR", "SPF", "SRV", "SSHFP", "TXT"];
const IP_VERSIONS: Readonly<Record<string, number>> = { A: 4, AAAA: 6 };
const FILTERS = { ...sameKeys("name", "type", "ttl", "status", "description"), data: "records" };

const records = v.array(v.string());
const creation = v.strictObject({ name: fullName, type: v.picklist(TYPES), records, description, ttl: v.nullish(ttl) });
const change = v.strictObject({ records: v.optional(records), description, ttl: v.nullish(ttl) });

const view = (row: RecordSet): Json => ({ ...row });

function checked(row: RecordSet): RecordSet {
  const version = IP_VERSIONS[row.type];
  if (!version || row.records.every((record) => isIP(record) === version)) return row;
  throw new ApiError(400, "invalid_object", "Provided object does not match schema");
}

function find(call: Call): RecordSet {
  const zone = call.db.zone(call, call.parent);
  const row = call.db.recordSets.get(call.id);
  if (row?.zone_id !== zone.id) throw new ApiError(404, "recordset_not_found", "Could not find RecordSet");
  return row;
}

/** Designate keeps a zone's own SOA and NS records. */
function findChangeable(call: Call, verb: string): RecordSet {
  const row = find(call);
  if (row.name === row.zone_name && ["SOA", "NS"].includes(row.type))
    throw badRequest(`Managed records may not be ${verb}`);
  return row;
}

function create(call: Call): RecordSet {
  const { db } = call;
  const zone = db.zone(call, call.parent);
  const request = parse(creation, call.body);
  const name = request.name.toLowerCase();
  const misplaced = (message: string): ApiError => new ApiError(400, "invalid_recordset_location", message);
  if (!`.${name}`.endsWith(`.${zone.name.toLowerCase()}`))
    throw misplaced("RecordSet is not contained within it's parent zone");
  const others = db.recordSets.by("zone_id", zone.id).filter((each) => each.name.toLowerCase() === name);
  if (others.some(({ type }) => (type === "CNAME") !== (request.type === "CNAME")))
    throw misplaced("CNAME recordsets may not share a name with any other records");
  if (others.some(({ type }) => type === request.type))
    throw new ApiError(409, "duplicate_recordset", "Duplicate RecordSet");
  const values = { ...request, ttl: request.ttl ?? null, description: request.description ?? null };
  return db.write(
    db.recordSets,
    checked({ ...newEntry(zone.project_id), ...values, zone_id: zone.id, zone_name: zone.name }),
  );
}

export const recordSetRoutes: RouteTable<Call> = {
  "GET /zones/:parent/recordsets": (call) =>
    page(call, "recordsets", call.db.recordSets.by("zone_id", call.db.zone(call, call.parent).id), FILTERS, view),
  "POST /zones/:parent/recordsets": (call) => [202, view(create(call))],
  "GET /zones/:parent/recordsets/:id": (call) => view(find(call)),
  "PUT /zones/:parent/recordsets/:id"(call) {
    const next = changed(findChangeable(call, "updated"), "UPDATE", parse(change, call.body));
    return [202, view(call.db.write(call.db.recordSets, checked(next)))];
  },
  "DELETE /zones/:parent/recordsets/:id": (call) => [
    202,
    view(call.db.write(call.db.recordSets, changed(findChangeable(call, "deleted"), "DELETE"))),
  ],
};
