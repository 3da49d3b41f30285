import { STATUS_CODES } from "node:http";
import { Hono } from "hono";
import type { Env, Region, Service } from "../core/service.ts";

export function barbican(region: Region): Service {
  const prefix = `/key-manager/${region.name}`;
  const links = [{ rel: "self", href: `${region.origin}${prefix}/v1/` }];
  const app = new Hono<Env>().get("/", (c) =>
    c.json({ versions: { values: [{ id: "v1", status: "stable", links }] } }, 300),
  );
  return {
    type: "key-manager",
    name: "barbican",
    region: region.name,
    prefix,
    app,
    errorBody: ({ status, message }) => ({ code: status, title: STATUS_CODES[status], description: message }),
  };
}
