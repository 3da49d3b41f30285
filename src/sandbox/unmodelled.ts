import { Hono } from "hono";
import { identityErrorBody } from "./core/errors.ts";
import type { Env, Service } from "./core/service.ts";

/** These are in the catalog only so that a client learns why it fails. The path says why too, as HEAD has no body. */
export const UNMODELLED_SERVICES: readonly Service[] = Object.entries({
  orchestration: "heat",
  "container-infra": "magnum",
  database: "trove",
  workflowv2: "mistral",
}).map(([type, name]) => ({
  type,
  name,
  prefix: `/not-modelled-by-the-sandbox/${type}`,
  app: new Hono<Env>(),
  errorBody: identityErrorBody,
}));
