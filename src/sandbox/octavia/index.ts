import { Hono } from "hono";
import { router } from "../core/router.ts";
import { type Env, type Region, requireCaller, type Service } from "../core/service.ts";
import { DEMO_PROJECT } from "../keystone/directory.ts";
import type { NeutronState } from "../neutron/state.ts";
import { routes } from "./collection.ts";
import { octaviaErrorBody } from "./errors.ts";
import { policies, rules } from "./l7.ts";
import { listeners } from "./listeners.ts";
import { failoverRoutes, loadBalancers, PROVIDERS } from "./load-balancers.ts";
import { members } from "./members.ts";
import { monitors } from "./monitors.ts";
import { pools } from "./pools.ts";
import { quotaRoutes, setLimits } from "./quotas.ts";
import { OctaviaState } from "./state.ts";

const HIGHEST_MINOR = 30;

export function octavia(region: Region, network: NeutronState): Service {
  const db = new OctaviaState(region, network);
  // A seed may use either spelling of a key.
  setLimits(db, DEMO_PROJECT.id, region.seed.quotas.load_balancer ?? {});
  const prefix = `/load-balancer/${region.name}`;
  const versions = Array.from({ length: HIGHEST_MINOR + 1 }, (_, minor) => ({
    id: `v2.${minor}`,
    status: minor === HIGHEST_MINOR ? "CURRENT" : "SUPPORTED",
    updated: "2025-02-26T00:00:00Z",
    links: [{ href: `${region.origin}${prefix}/v2`, rel: "self" }],
  }));
  const api = new Hono<Env>()
    .use((c, next) => {
      requireCaller(c);
      return next();
    })
    .get("/providers", (c) => c.json({ providers: PROVIDERS.map((name) => ({ name, description: name })) }))
    .get("/flavors", (c) => c.json({ flavors: [], flavors_links: [] }));
  const tables = [loadBalancers, listeners, pools, members, monitors, policies, rules].map(routes);
  api.route("/", router(region, { db }, [...tables, failoverRoutes, quotaRoutes]));
  const app = new Hono<Env>()
    .get("/", (c) => c.json({ versions }))
    .route("/v2/lbaas", api)
    .route("/v2.0/lbaas", api);
  return { type: "load-balancer", name: "octavia", region: region.name, prefix, app, errorBody: octaviaErrorBody };
}
