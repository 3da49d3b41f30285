import type { HttpBindings } from "@hono/node-server";
import type { Context, Hono } from "hono";
import { type ApiError, unauthorized } from "./errors.ts";
import type { Json } from "./json.ts";
import type { Seed } from "./seed.ts";
import type { Store } from "./store.ts";

/** Who a token stands for. */
export interface Caller {
  userId: string;
  /** Empty unless the token is scoped to a project. */
  projectId: string;
  admin: boolean;
}

export interface Env {
  Bindings: HttpBindings;
  Variables: {
    /** Undefined without a valid token. */
    caller: Caller | undefined;
    /** The parsed JSON; undefined if there is none or it is malformed. */
    body: unknown;
    /** A fault gives up the background work of the request. The router unsets it if there is none. */
    drop: boolean;
  };
}

export interface Region {
  name: string;
  origin: string;
  store: Store;
  seed: Seed;
  pageSize: number;
}

export const PROJECT_IN_URL = "%(project_id)s";

export interface Service {
  /** Its type in the catalog, such as "network". */
  type: string;
  name: string;
  /** Undefined for a service that all regions share. */
  region?: string;
  /** Where it is mounted, below the sandbox's URL. */
  prefix: string;
  /** What the catalog adds to the mount point, such as "/v3". `PROJECT_IN_URL` stands for the token's project. */
  catalogPath?: string;
  app: Hono<Env>;
  /** Its requests hold the user's data, which is not read as JSON whatever its content type. */
  hasRawBodies?: boolean;
  /** Text is sent as an HTML page. */
  errorBody(error: ApiError): Json | string;
}

export function requireCaller(c: Context<Env>): Caller {
  const caller = c.get("caller");
  if (!caller) throw unauthorized();
  return caller;
}

export function queryOf(c: Context<Env>): URLSearchParams {
  return new URL(c.req.url).searchParams;
}
