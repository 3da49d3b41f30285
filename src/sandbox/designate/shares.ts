import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import type { RouteTable } from "../core/router.ts";
import { badRequest, page, parse, sameKeys } from "./requests.ts";
import { scopeOf } from "./scope.ts";
import { type Call, newOwned, type Share } from "./state.ts";

const creation = v.strictObject({ target_project_id: v.pipe(v.string(), v.maxLength(36)) });

const sharesOf = (call: Call): Share[] => call.db.shares.by("zone_id", call.db.ownZone(call, call.parent).id);

function find(call: Call): Share {
  const share = sharesOf(call).find(({ id }) => id === call.id);
  if (!share) throw new ApiError(404, "shared_zone_not_found", "Could not find SharedZone");
  return share;
}

export const shareRoutes: RouteTable<Call> = {
  "GET /zones/:parent/shares": (call) =>
    page(call, "shared_zones", sharesOf(call), sameKeys("target_project_id"), (share) => ({ ...share })),
  "POST /zones/:parent/shares"(call) {
    const zone = call.db.ownZone(call, call.parent);
    const { target_project_id } = parse(creation, call.body);
    if (target_project_id === zone.project_id) throw badRequest("Cannot share the zone with the zone owner.");
    if (sharesOf(call).some((each) => each.target_project_id === target_project_id))
      throw new ApiError(409, "duplicate_shared_zone", "Duplicate SharedZone");
    return [
      201,
      { ...call.db.shares.insert({ ...newOwned(scopeOf(call).project), zone_id: zone.id, target_project_id }) },
    ];
  },
  "GET /zones/:parent/shares/:id": (call) => ({ ...find(call) }),
  "DELETE /zones/:parent/shares/:id"(call) {
    const { id, zone_id, target_project_id: target } = find(call);
    if (call.db.recordSets.by("zone_id", zone_id).some(({ project_id }) => project_id === target)) {
      const message = `Please delete all recordsets owned by project ${target} before unsharing this zone.`;
      throw new ApiError(400, "shared_zone_has_recordsets", message);
    }
    call.db.shares.delete(id);
    return 204;
  },
};
