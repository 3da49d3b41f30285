import { randomUUID } from "node:crypto";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Context, Hono } from "hono";
import { ApiError, identityErrorBody, notModelled } from "./errors.ts";
import type { Faults } from "./faults.ts";
import { parseJson } from "./json.ts";
import { type LoggedRequest, record } from "./request-log.ts";
import { type Caller, type Env, queryOf, type Service } from "./service.ts";

interface Tokens {
  caller(token: string | undefined): Caller | undefined;
}

const MAX_BODY_BYTES = 1024 * 1024;

function errorResponse(cause: unknown, errorBody: Service["errorBody"]): Response {
  const error = cause instanceof ApiError ? cause : new ApiError(500, "SandboxError", `The sandbox failed: ${cause}`);
  const { status } = error;
  const body = errorBody(error);
  if (typeof body !== "string") return Response.json(status === 401 ? identityErrorBody(error) : body, { status });
  return new Response(body, { status, headers: { "content-type": "text/html; charset=UTF-8" } });
}

/** Any other kind of body, such as an image's data, is left for the service to stream. */
async function readBody(c: Context<Env>): Promise<unknown> {
  if (!/json/i.test(c.req.header("content-type") ?? "")) return undefined;
  if (Number(c.req.header("content-length")) > MAX_BODY_BYTES) {
    throw new ApiError(413, "HTTPRequestEntityTooLarge", `The request is larger than ${MAX_BODY_BYTES} bytes.`);
  }
  return parseJson(await c.req.text());
}

/** Mounts the services, and gives each its token check, request ids, error shape, log and faults. */
export function buildApp(services: Service[], tokens: Tokens, faults: Faults, log: LoggedRequest[]): Hono<Env> {
  const app = new Hono<Env>({ strict: false });
  for (const service of services) {
    const mounted = new Hono<Env>().onError((error) => errorResponse(error, service.errorBody));
    mounted.use(async (c, next) => {
      const request: LoggedRequest = {
        service: service.type,
        region: service.region,
        method: c.req.method,
        path: c.req.path.slice(service.prefix.length) || "/",
        query: queryOf(c),
        headers: c.req.header(),
        body: service.hasRawBodies ? undefined : await readBody(c),
        status: 0,
        accepted: false,
      };
      record(log, request);
      const { socket } = c.env.incoming;
      const response = await faults.run(request, socket, async (drop) => {
        c.set("drop", drop === true);
        c.set("caller", tokens.caller(request.headers["x-auth-token"]));
        c.set("body", structuredClone(request.body));
        await next();
        request.accepted = c.res.ok && !c.get("drop");
        return c.res;
      });
      // Otherwise Hono would copy the performed request's headers onto a fault's reply.
      c.res = undefined;
      if (!response) {
        if (!socket.destroyed) socket.resetAndDestroy();
        c.res = RESPONSE_ALREADY_SENT;
        return;
      }
      request.status = response.status;
      // A fault that answers with a page stands for a proxy, which issues no request id.
      const fromProxy = response.headers.get("content-type") === "text/html";
      if (!fromProxy && !response.headers.has("x-openstack-request-id")) {
        response.headers.set("x-openstack-request-id", `req-${randomUUID()}`);
      }
      c.res = response;
    });
    mounted.route("/", service.app);
    mounted.all("*", (c) => {
      throw notModelled(`${c.req.method} ${c.req.path.slice(service.prefix.length)} of the ${service.type} service`);
    });
    app.route(service.prefix, mounted);
  }
  return app.notFound((c) => errorResponse(notModelled(`A service at ${c.req.path}`), identityErrorBody));
}
