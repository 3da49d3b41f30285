import { STATUS_CODES } from "node:http";
import { Hono } from "hono";
import { type Env, PROJECT_IN_URL, type Region, type Service } from "../core/service.ts";

export function swift(region: Region): Service {
  return {
    type: "object-store",
    name: "swift",
    region: region.name,
    prefix: `/object-store/${region.name}`,
    catalogPath: `/v1/AUTH_${PROJECT_IN_URL}`,
    hasRawBodies: true,
    app: new Hono<Env>().get("/info", (c) => c.json({ swift: { version: "2.35.0" } })),
    errorBody: ({ status, message }) => `<html><h1>${STATUS_CODES[status]}</h1><p>${message}</p></html>`,
  };
}
