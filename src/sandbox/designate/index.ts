import { Hono } from "hono";
import { router } from "../core/router.ts";
import type { Env, Region, Service } from "../core/service.ts";
import { quotaRoutes } from "./quotas.ts";
import { recordSetRoutes } from "./record-sets.ts";
import { shareRoutes } from "./shares.ts";
import { DesignateState } from "./state.ts";
import { transferRoutes } from "./transfers.ts";
import { zoneRoutes } from "./zones.ts";

export function designate(region: Region): Service {
  const prefix = `/dns/${region.name}`;
  const links = [{ rel: "self", href: `${region.origin}${prefix}/v2` }];
  const versions = ["v2", "v2.0", "v2.1"].map((id) => ({ id, status: id === "v2.1" ? "CURRENT" : "SUPPORTED", links }));
  const tables = [transferRoutes, zoneRoutes, recordSetRoutes, shareRoutes, quotaRoutes];
  const app = new Hono<Env>()
    .get("/", (c) => c.json({ versions }))
    .route("/v2", router(region, { db: new DesignateState(region) }, tables));
  return {
    type: "dns",
    name: "designate",
    region: region.name,
    prefix,
    app,
    errorBody: ({ status, type, message }) => ({ code: status, type, message }),
  };
}
