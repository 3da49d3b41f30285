import { Hono } from "hono";
import { router } from "../core/router.ts";
import type { Env, Region, Service } from "../core/service.ts";
import { recordSetRoutes } from "./record-sets.ts";
import { DesignateState } from "./state.ts";
import { zoneRoutes } from "./zones.ts";

export function designate(region: Region): Service {
  const prefix = `/dns/${region.name}`;
  const links = [{ rel: "self", href: `${region.origin}${prefix}/v2` }];
  const app = new Hono<Env>()
    .get("/", (c) => c.json({ versions: [{ id: "v2.1", status: "CURRENT", links }] }))
    .route("/v2", router(region, { db: new DesignateState(region.store) }, [zoneRoutes, recordSetRoutes]));
  return {
    type: "dns",
    name: "designate",
    region: region.name,
    prefix,
    app,
    errorBody: ({ status, type, message }) => ({ code: status, type, message }),
  };
}
