// Serves a table of routes. For each request:
// 1. Check the token, then the microversion.
// 2. Run the handler as one transaction.
// 3. Send its answer, with the headers that name the microversion.
import { randomUUID } from "node:crypto";
import { type Context, Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { ApiError } from "./errors.ts";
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

/** A request whose body is the user's data. Its handler decides whether it needs a token. */
export interface ByteCall extends Omit<BaseCall, "caller"> {
  caller: Caller | undefined;
  /** A route for GET also answers HEAD. */
  method: string;
  headers: Record<string, string>;
  bytes: Buffer;
}

/** A body alone is sent with 200, a status alone with no body, and a `Response` as it is. */
export type Answer = Json | number | [status: number, body: Json] | Response;

/** Handlers by method and path, such as "GET /flavors/:id". The first that matches answers. */
export type RouteTable<C> = Record<string, (call: C) => Answer>;

export interface Microversions {
  /** Returns the minor part of the requested version, or throws the service's error. */
  read(header: ReadHeader): number;
  replyHeaders(version: number): Record<string, string>;
}

function serve<Extra extends object>(
  { store, pageSize }: Pick<Region, "store" | "pageSize">,
  tables: RouteTable<Omit<BaseCall, "caller"> & Extra>[],
  extraOf: (c: Context<Env>) => Extra | Promise<Extra>,
  microversions?: Microversions,
): Hono<Env> {
  const app = new Hono<Env>();
  for (const [route, handle] of tables.flatMap((table) => Object.entries(table))) {
    const [method = "", path = ""] = route.split(" ");
    app.on(method, path, async (c) => {
      const extra = await extraOf(c);
      const header: ReadHeader = (name) => c.req.header(name);
      const version = microversions?.read(header) ?? 0;
      const { parent = "", id = "", item = "" }: Record<string, string> = c.req.param();
      const url = new URL(c.req.url);
      const call = { version, parent, id, item, body: c.get("body"), url, query: url.searchParams, header };
      const requestId = `req-${randomUUID()}`;
      const answer = store.transaction(() => {
        const result = handle({ ...call, pageSize, requestId, ...extra });
        if (c.get("drop")) c.set("drop", store.giveUp());
        return result;
      });
      if (answer instanceof Response) return answer;
      const [status, body] = typeof answer === "number" ? [answer] : Array.isArray(answer) ? answer : [200, answer];
      const headers = { ...microversions?.replyHeaders(version), "x-openstack-request-id": requestId };
      const init = { status: status as ContentfulStatusCode, headers };
      return body ? c.json(body, init) : c.body(null, init);
    });
  }
  return app;
}

export function router<S extends object>(
  region: Pick<Region, "store" | "pageSize">,
  service: S,
  tables: RouteTable<BaseCall & NoInfer<S>>[],
  microversions?: Microversions,
): Hono<Env> {
  return serve<S & { caller: Caller }>(
    region,
    tables,
    (c) => ({ caller: requireCaller(c), ...service }),
    microversions,
  );
}

/** Too large a body is still read to its end, so that the client gets the refusal and not a reset. */
async function readBytes({ req: { raw } }: Context<Env>, limit: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (!raw.bodyUsed && raw.body) || []) {
    size += chunk.length;
    if (size <= limit) chunks.push(chunk);
  }
  if (size > limit) throw new ApiError(413, "TooLarge", "Your request is too large.");
  return Buffer.concat(chunks);
}

/** For requests that carry up to `limit` bytes of data. */
export function byteRouter<S extends object>(
  region: Region,
  service: S,
  tables: RouteTable<ByteCall & NoInfer<S>>[],
  limit: number,
): Hono<Env> {
  return serve<S & Pick<ByteCall, "caller" | "method" | "headers" | "bytes">>(region, tables, async (c) => {
    const bytes = await readBytes(c, limit);
    return { caller: c.get("caller"), method: c.req.method, headers: c.req.header(), bytes, ...service };
  });
}
