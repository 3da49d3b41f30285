// Serves a table of routes. For each request:
// 1. Check the token, then the microversion.
// 2. Run the handler as one transaction.
// 3. Send its answer, with the headers that name the microversion.
import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Json } from "./json.ts";
import { type Caller, type Env, type Region, requireCaller } from "./service.ts";

export type ReadHeader = (name: string) => string | undefined;

/** One request, as a handler sees it. Each service adds its own state as `db`. */
export interface BaseCall {
  caller: Caller;
  /** The minor part of the microversion, or 0 in a service that has none. */
  version: number;
  /** The path's `:parent`, `:id` and `:item`. Each is empty if the path lacks it. */
  parent: string;
  id: string;
  item: string;
  body: unknown;
  url: URL;
  query: URLSearchParams;
  header: ReadHeader;
  pageSize: number;
  /** What the reply will carry as its request id. */
  requestId: string;
}

/** A body alone is sent with 200, and a status alone with no body. */
export type Answer = Json | number | [status: number, body: Json];

/** Handlers by method and path, such as "GET /flavors/:id". The first that matches answers. */
export type RouteTable<C> = Record<string, (call: C) => Answer>;

export interface Microversions {
  /** Returns the minor part of the requested version, or throws the service's error. */
  read(header: ReadHeader): number;
  replyHeaders(version: number): Record<string, string>;
}

export function router<S extends object>(
  { store, pageSize }: Region,
  service: S,
  tables: RouteTable<BaseCall & NoInfer<S>>[],
  microversions?: Microversions,
): Hono<Env> {
  const app = new Hono<Env>();
  for (const [route, handle] of tables.flatMap((table) => Object.entries(table))) {
    const [method = "", path = ""] = route.split(" ");
    app.on(method, path, (c) => {
      const caller = requireCaller(c);
      const header: ReadHeader = (name) => c.req.header(name);
      const version = microversions?.read(header) ?? 0;
      const { parent = "", id = "", item = "" }: Record<string, string> = c.req.param();
      const url = new URL(c.req.url);
      const call = { caller, version, parent, id, item, body: c.get("body"), url, query: url.searchParams, header };
      const requestId = `req-${randomUUID()}`;
      const answer = store.transaction(() => {
        const result = handle({ ...call, pageSize, requestId, ...service });
        if (c.get("drop")) c.set("drop", store.giveUp());
        return result;
      });
      const [status, body] = typeof answer === "number" ? [answer] : Array.isArray(answer) ? answer : [200, answer];
      const headers = { ...microversions?.replyHeaders(version), "x-openstack-request-id": requestId };
      const init = { status: status as ContentfulStatusCode, headers };
      return body ? c.json(body, init) : c.body(null, init);
    });
  }
  return app;
}
