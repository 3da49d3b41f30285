import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import { cinderErrorBody, notFound } from "../cinder/errors.ts";
import type { Json } from "../core/json.ts";
import { type Env, queryOf, type Region, requireCaller, type Service } from "../core/service.ts";
import { accessRoutes } from "./access-rules.ts";
import { HIGHEST_MINOR, minorOf, ownRows, page, type Routes, since, VERSION_HEADER } from "./call.ts";
import { securityServiceRoutes } from "./security-services.ts";
import { shareNetworkRoutes } from "./share-networks.ts";
import { shareRoutes } from "./shares.ts";
import { snapshotRoutes } from "./snapshots.ts";
import { type ManilaState, type ShareType, ZONE } from "./state.ts";

export { ManilaState } from "./state.ts";

const zones = [{ id: randomUUID(), name: ZONE }];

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
  "GET /availability-zones"(call) {
    since(call, 7);
    return { availability_zones: zones };
  },
  "GET /messages"(call) {
    since(call, 37);
    const rows = ownRows(call, call.db.messages.all()).map((row) => ({ ...row }));
    return { messages: page(call, rows, ["resource_id"]) };
  },
  "GET /types": ({ db }) => ({ share_types: db.types.map(typeView) }),
  "GET /types/:id"({ db, id }) {
    const type = id === "default" ? db.types[0] : db.types.find((each) => each.id === id);
    if (!type) throw notFound("Share type", id);
    return { share_type: typeView(type) };
  },
};

export function manila({ name, origin, pageSize }: Region, db: ManilaState): Service {
  const prefix = `/share/${name}`;
  const api = new Hono<Env>();
  for (const [route, handle] of Object.entries(routes)) {
    const [method = "", path = ""] = route.split(" ");
    api.on(method, path, (c) => {
      const { id = "", key = "" }: Record<string, string> = c.req.param();
      const asked = { caller: requireCaller(c), minor: minorOf(c), body: c.get("body"), query: queryOf(c) };
      const answer = db.store.transaction(() => handle({ ...asked, db, id, key, pageSize }));
      const [status, body] = Array.isArray(answer) ? answer : ([answer ? 200 : 202, answer] as const);
      c.header(VERSION_HEADER, `2.${asked.minor}`);
      return body ? c.json(body, status) : c.body(null, status);
    });
  }
  const links = [{ rel: "self", href: `${origin}${prefix}/v2/` }];
  const versions = [{ id: "v2.0", status: "CURRENT", min_version: "2.0", version: `2.${HIGHEST_MINOR}`, links }];
  const app = new Hono<Env>()
    .get("/", (c) => c.json({ versions }, 300))
    .get("/v2", (c) => c.json({ versions }))
    .route("/v2", api);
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
