import { Hono } from "hono";
import { router } from "../core/router.ts";
import type { Env, Region, Service } from "../core/service.ts";
import { backupRoutes } from "./backups.ts";
import { cinderErrorBody } from "./errors.ts";
import { quotaRoutes } from "./quota-sets.ts";
import { HIGHEST_MINOR, MICROVERSIONS } from "./requests.ts";
import { snapshotRoutes } from "./snapshots.ts";
import type { CinderState } from "./state.ts";
import { typeRoutes } from "./types.ts";
import { volumeRoutes } from "./volumes.ts";

export { CinderState } from "./state.ts";

export function cinder(region: Region, db: CinderState): Service {
  const prefix = `/volume/${region.name}`;
  const links = [{ rel: "self", href: `${region.origin}${prefix}/v3/` }];
  const versions = [{ id: "v3.0", status: "CURRENT", min_version: "3.0", version: `3.${HIGHEST_MINOR}`, links }];
  const availabilityZoneInfo = db.zones.map((zoneName) => ({ zoneName, zoneState: { available: true } }));
  const zoneRoutes = { "GET /os-availability-zone": () => ({ availabilityZoneInfo }) };
  const tables = [zoneRoutes, volumeRoutes, snapshotRoutes, backupRoutes, typeRoutes, quotaRoutes];
  const api = router(region, { db }, tables, MICROVERSIONS);
  const app = new Hono<Env>()
    .get("/", (c) => c.json({ versions }, 300))
    .get("/v3", (c) => c.json({ versions }))
    .route("/v3", api)
    .route("/v3/:project{[0-9a-f]+}", api);
  return {
    type: "volumev3",
    name: "cinderv3",
    region: region.name,
    prefix,
    catalogPath: "/v3",
    app,
    errorBody: cinderErrorBody,
  };
}
