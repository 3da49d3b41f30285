import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { parse } from "./requests.ts";
import { forbidden, reaches, scopeOf } from "./scope.ts";
import { type Call, type DesignateState, isManaged, type RecordSet, type Zone } from "./state.ts";

const KEYS = ["zones", "zone_recordsets", "zone_records", "recordset_records", "api_export_size"] as const;
const limits = v.record(v.picklist(KEYS), v.pipe(v.number(), v.integer(), v.minValue(-1), v.maxValue(2 ** 31 - 1)));

function check(db: DesignateState, project: string, key: (typeof KEYS)[number], total: number): void {
  if (db.quotas.isExceeded(project, key, total)) throw new ApiError(413, "over_quota", `Quota exceeded for ${key}.`);
}

/** For one more zone. A zone counts until its deletion has finished. */
export function checkZoneQuota(db: DesignateState, project: string): void {
  check(db, project, "zones", db.zones.all().filter(({ project_id }) => project_id === project).length + 1);
}

/** For one more record set. The zone's own SOA and NS count. */
export function checkRecordSetQuota(db: DesignateState, zone: Zone): void {
  check(db, zone.project_id, "zone_recordsets", db.recordSets.by("zone_id", zone.id).length + 1);
}

/** For a record set as it is about to be stored. The zone's own SOA and NS do not count. */
export function checkRecordQuotas(db: DesignateState, zone: Zone, next: RecordSet): void {
  if (next.records.length === 0) return;
  const others = db.recordSets.by("zone_id", zone.id).filter((each) => each.id !== next.id && !isManaged(each));
  check(db, zone.project_id, "zone_records", [...others, next].flatMap(({ records }) => records).length);
  check(db, zone.project_id, "recordset_records", next.records.length);
}

function view(call: Call, project_id: string): Json {
  if (!reaches(call, { project_id })) throw forbidden();
  return Object.fromEntries(KEYS.map((key) => [key, call.db.quotas.limit(project_id, key)]));
}

export const quotaRoutes: RouteTable<Call> = {
  "GET /quotas": (call) => view(call, scopeOf(call).project),
  "GET /quotas/:id": (call) => view(call, call.id),
  "PATCH /quotas/:id"(call) {
    const asked = parse(limits, call.body);
    if (!call.caller.admin) throw forbidden();
    call.db.quotas.set(call.id, asked);
    return view(call, call.id);
  },
  "DELETE /quotas/:id"({ caller, db, id }) {
    if (!caller.admin) throw forbidden();
    db.quotas.reset(id);
    return 204;
  },
};
