import { Hono } from "hono";
import { identityErrorBody } from "./core/errors.ts";
import type { Env, Service } from "./core/service.ts";

/** Listed in the catalog without a single call, so that a client is told why it fails. The path says it too, for HEAD. */
export const UNMODELLED_SERVICES: readonly Service[] = Object.entries({
  dns: "designate",
  "object-store": "swift",
  "key-manager": "barbican",
}).map(([type, name]) => ({
  type,
  name,
  prefix: `/not-modelled-by-the-sandbox/${type}`,
  app: new Hono<Env>(),
  errorBody: identityErrorBody,
}));
