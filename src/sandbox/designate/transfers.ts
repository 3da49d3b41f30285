import { randomBytes } from "node:crypto";
import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import { type Json, without } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { checkZoneQuota } from "./quotas.ts";
import { description, page, parse, sameKeys, unlessDeleting } from "./requests.ts";
import { forbidden, reaches, scopeOf } from "./scope.ts";
import { type Call, newOwned, now, type TransferAccept, type TransferRequest } from "./state.ts";

const OWNERS_KEYS = ["project_id", "target_project_id", "key", "created_at", "updated_at"];

const offer = v.strictObject({ description, target_project_id: v.nullish(v.string(), null) });
const acceptance = v.strictObject({ key: v.string(), zone_transfer_request_id: v.string() });

const mayChange = (call: Call, row: TransferRequest): boolean => call.caller.admin || reaches(call, row);
const view = (call: Call, row: TransferRequest): Json => without(row, mayChange(call, row) ? [] : OWNERS_KEYS);

function find(call: Call, id: string): TransferRequest {
  const row = call.db.transferRequests.get(id);
  if (!row) throw new ApiError(404, "zone_transfer_request_not_found", "Could not find ZoneTransferRequest");
  if (!mayChange(call, row) && ![null, scopeOf(call).project].includes(row.target_project_id)) throw forbidden();
  return row;
}

function findOwn(call: Call): TransferRequest {
  const row = find(call, call.id);
  if (!mayChange(call, row)) throw forbidden();
  return row;
}

function create(call: Call): TransferRequest {
  const { db } = call;
  const zone = unlessDeleting(db.ownZone(call, call.parent));
  const request = parse(offer, call.body ?? {});
  if (db.transferRequests.all().some(({ zone_id, status }) => zone_id === zone.id && status === "ACTIVE"))
    throw new ApiError(409, "duplicate_zone_transfer_request", "Duplicate ZoneTransferRequest");
  return db.transferRequests.insert({
    ...newOwned(scopeOf(call).project),
    ...request,
    description: request.description ?? null,
    zone_id: zone.id,
    zone_name: zone.name,
    key: randomBytes(4).toString("hex").toUpperCase(),
    status: "ACTIVE",
  });
}

function accept(call: Call): TransferAccept {
  const { db } = call;
  const request = parse(acceptance, call.body);
  const { id, zone_id, status, key } = find(call, request.zone_transfer_request_id);
  if (status !== "ACTIVE")
    throw new ApiError(400, "invalid_zone_transfer_request", "Zone Transfer Request has been used");
  if (key !== request.key) throw new ApiError(403, "invalid_key", "Key does not match stored key for request");
  const zone = db.zones.get(zone_id);
  if (!zone) throw new ApiError(404, "zone_not_found", "Could not find Zone");
  unlessDeleting(zone);
  const { project: project_id } = scopeOf(call);
  checkZoneQuota(db, project_id);
  db.zones.update(zone_id, { project_id });
  for (const each of db.recordSets.by("zone_id", zone_id)) db.recordSets.update(each.id, { project_id });
  db.transferRequests.update(id, { status: "COMPLETE", updated_at: now() });
  return db.transferAccepts.insert({ ...newOwned(project_id), ...request, zone_id, status: "COMPLETE" });
}

export const transferRoutes: RouteTable<Call> = {
  "POST /zones/:parent/tasks/transfer_requests": (call) => [201, view(call, create(call))],
  "GET /zones/tasks/transfer_requests"(call) {
    const { project } = scopeOf(call);
    const rows = call.db.transferRequests
      .all()
      .filter((row) => reaches(call, row) || row.target_project_id === project);
    return page(call, "transfer_requests", rows, sameKeys("status"), (row) => view(call, row));
  },
  "GET /zones/tasks/transfer_requests/:id": (call) => view(call, find(call, call.id)),
  "PATCH /zones/tasks/transfer_requests/:id"(call) {
    const values = { ...parse(v.pick(offer, ["description"]), call.body), updated_at: now() };
    return view(call, call.db.transferRequests.update(findOwn(call).id, values));
  },
  "DELETE /zones/tasks/transfer_requests/:id"(call) {
    const { db, id } = call;
    db.transferRequests.delete(findOwn(call).id);
    for (const each of db.transferAccepts.all())
      if (each.zone_transfer_request_id === id) db.transferAccepts.delete(each.id);
    return 204;
  },
  "POST /zones/tasks/transfer_accepts": (call) => [201, { ...accept(call) }],
  "GET /zones/tasks/transfer_accepts"(call) {
    if (!call.caller.admin) throw forbidden();
    const rows = call.db.transferAccepts.all().filter((row) => reaches(call, row));
    return page(call, "transfer_accepts", rows, sameKeys("status"), (row) => ({ ...row }));
  },
  "GET /zones/tasks/transfer_accepts/:id"(call) {
    const row = call.db.transferAccepts.get(call.id);
    if (row && reaches(call, row)) return { ...row };
    throw new ApiError(404, "zone_transfer_accept_not_found", "Could not find ZoneTransferAccept");
  },
};
