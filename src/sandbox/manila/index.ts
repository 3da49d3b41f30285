import { Hono } from "hono";
import { cinderErrorBody, notFound } from "../cinder/errors.ts";
import { ownRows } from "../cinder/requests.ts";
import type { Json } from "../core/json.ts";
import { listPage } from "../core/listing.ts";
import { router } from "../core/router.ts";
import type { Env, Region, Service } from "../core/service.ts";
import { accessRoutes } from "./access-rules.ts";
import { HIGHEST_MINOR, MICROVERSIONS, type Routes, select, since } from "./call.ts";
import { quotaRoutes } from "./quota-sets.ts";
import { securityServiceRoutes } from "./security-services.ts";
import { shareNetworkRoutes } from "./share-networks.ts";
import { shareRoutes } from "./shares.ts";
import { snapshotRoutes } from "./snapshots.ts";
import type { ManilaState, ShareType } from "./state.ts";

export { ManilaState } from "./state.ts";

function typeView({ id, name, hasServers }: ShareType): Json {
  const required_extra_specs = { driver_handles_share_servers: hasServers ? "True" : "False" };
  const extra_specs = { ...required_extra_specs, snapshot_support: "True" };
  return { id, name, extra_specs, required_extra_specs, "share_type_access:is_public": true };
}

const routes: Routes = {
  ...shareRoutes,
  ...shareNetworkRoutes,
  ...securityServiceRoutes,
  ...accessRoutes,
  ...snapshotRoutes,
  ...quotaRoutes,
  "GET /availability-zones"(call) {
    since(call, 7);
    return { availability_zones: call.db.zones };
  },
  "GET /messages"(call) {
    since(call, 37);
    const page = listPage(select(call, ownRows(call, call.db.messages.all()), ["resource_id"]), (row) => ({ ...row }));
    return { messages: page.entries.map(({ view }) => view) };
  },
  "GET /types": ({ db }) => ({ share_types: db.types.map(typeView) }),
  "GET /types/:id"({ db, id }) {
    const type = id === "default" ? db.types[0] : db.types.find((each) => each.id === id);
    if (!type) throw notFound("Share type", id);
    return { share_type: typeView(type) };
  },
};

export function manila(region: Region, db: ManilaState): Service {
  const { name, origin } = region;
  const prefix = `/share/${name}`;
  const links = [{ rel: "self", href: `${origin}${prefix}/v2/` }];
  const versions = [{ id: "v2.0", status: "CURRENT", min_version: "2.0", version: `2.${HIGHEST_MINOR}`, links }];
  const app = new Hono<Env>()
    .get("/", (c) => c.json({ versions }, 300))
    .get("/v2", (c) => c.json({ versions }))
    .route("/v2", router(region, { db }, [routes], MICROVERSIONS));
  return {
    type: "sharev2",
    name: "manilav2",
    region: name,
    prefix,
    catalogPath: "/v2",
    app,
    errorBody: cinderErrorBody,
  };
}
