import { STATUS_CODES } from "node:http";
import { Hono } from "hono";
import { byteRouter, router } from "../core/router.ts";
import type { Env, Region, Service } from "../core/service.ts";
import { containerRoutes } from "./containers.ts";
import { metadataRoutes } from "./metadata.ts";
import { orderRoutes } from "./orders.ts";
import { MAX_PAYLOAD_BYTES } from "./payloads.ts";
import { secretRoutes, uploadRoutes } from "./secrets.ts";
import { BarbicanState } from "./state.ts";

export function barbican(region: Region): Service {
  const prefix = `/key-manager/${region.name}`;
  const base = `${region.origin}${prefix}/v1`;
  const version = { id: "v1", status: "stable", links: [{ rel: "self", href: `${base}/` }] };
  const service = { db: new BarbicanState(region.store, base) };
  const app = new Hono<Env>()
    .get("/", (c) => c.json({ versions: { values: [version] } }, 300))
    .route("/v1", router(region, service, [secretRoutes, metadataRoutes, containerRoutes, orderRoutes]))
    .route("/v1", byteRouter(region, service, [uploadRoutes], MAX_PAYLOAD_BYTES));
  return {
    type: "key-manager",
    name: "barbican",
    region: region.name,
    prefix,
    app,
    errorBody: ({ status, message }) => ({ code: status, title: STATUS_CODES[status], description: message }),
  };
}
