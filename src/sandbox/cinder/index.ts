import { Hono } from "hono";
import type { Env, Region, Service } from "../core/service.ts";
import { copyRoutes } from "./copies.ts";
import { cinderErrorBody } from "./errors.ts";
import { HIGHEST_MINOR, route } from "./requests.ts";
import { type CinderState, ZONE } from "./state.ts";
import { typeRoutes } from "./types.ts";
import { volumeRoutes } from "./volumes.ts";

export { CinderState } from "./state.ts";

export function cinder(region: Region, db: CinderState): Service {
  const prefix = `/volume/${region.name}`;
  const links = [{ rel: "self", href: `${region.origin}${prefix}/v3/` }];
  const versions = [{ id: "v3.0", status: "CURRENT", min_version: "3.0", version: `3.${HIGHEST_MINOR}`, links }];
  const availabilityZoneInfo = [{ zoneName: ZONE, zoneState: { available: true } }];
  const api = new Hono<Env>()
    .get(
      "/os-availability-zone",
      route(db.store, 200, () => ({ availabilityZoneInfo })),
    )
    .route("/volumes", volumeRoutes(db, region.pageSize))
    .route("/snapshots", copyRoutes(db, "Snapshot", region.pageSize))
    .route("/backups", copyRoutes(db, "Backup", region.pageSize))
    .route("/types", typeRoutes(db));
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
