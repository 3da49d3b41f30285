import { once } from "node:events";
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from "node:http";
import { request as secureRequest } from "node:https";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { authorityOf, catalogReply, type Env } from "./client.ts";
import type { ChooseFault, Fault } from "./faults.ts";
import { loopbackUrl } from "./loopback.ts";

interface ProxyOptions {
  /** Added to every request. */
  latencyMs?: number;
  faults?: ChooseFault;
}

export interface ProxiedRequest {
  method: string;
  path: string;
  fault: Fault | undefined;
  /** What the cloud answered, if it was asked. */
  status?: number;
  /** By `performance.now()`. */
  startedAt: number;
  answeredAt?: number;
}

export interface CloudProxy {
  /** The given login, changed to go through the proxy. */
  env: Env;
  /** Every request so far, oldest first. */
  requests: ProxiedRequest[];
  close(): Promise<void>;
}

const ORIGIN = /https?:\/\/[^/"\\\s]+/g;

/** Cheaper than `buffer` of stream/consumers, which goes through a Blob. */
const buffer = async (message: IncomingMessage): Promise<Buffer> => Buffer.concat(await message.toArray());

function refuse(response: ServerResponse, status: number, reason = "The proxy could not serve this request."): void {
  response.writeHead(status, { "content-type": "text/html", ...(status === 429 && { "retry-after": "1" }) });
  response.end(`<html><body><h1>${status}</h1>${reason}</body></html>`);
}

async function forward(
  origin: string,
  ca: Buffer | undefined,
  incoming: IncomingMessage,
  body: Buffer,
): Promise<IncomingMessage> {
  // Without these, the cloud sees its own name and answers in plain text. A new connection is never a stale one.
  const { host, connection, "accept-encoding": encoding, ...headers } = incoming.headers;
  if (headers["content-length"]) headers["content-length"] = String(body.length);
  const send = origin.startsWith("https:") ? secureRequest : request;
  const outgoing = send(origin, { method: incoming.method, path: incoming.url, headers, ca, agent: false }).end(body);
  // Designate and Barbican send bytes after some 204s, which Node reports once the reply is complete.
  outgoing.on("error", () => {});
  const [reply] = await once(outgoing, "response");
  return reply;
}

/** Proxies a whole cloud: each origin in the catalog gets a port here, and replies name only those. They speak plain HTTP. */
export async function startProxy(login: Env, { latencyMs, faults }: ProxyOptions = {}): Promise<CloudProxy> {
  const requests: ProxiedRequest[] = [];
  const ca = authorityOf(login);
  const servers: Server[] = [];
  const listening = new Map<string, Promise<void>>();
  const fronts = new Map<string, string>();
  const disguise = (text: string): string => text.replace(ORIGIN, (origin) => fronts.get(origin) ?? origin);
  const behind = (shown: string): string => [...fronts].find(([, each]) => each === shown)?.[0] ?? shown;

  /** Barbican takes references to its own objects only under its own name. An upload has an ETag, or is no JSON. */
  function undisguised({ headers }: IncomingMessage, body: Buffer): Buffer {
    const isApiCall = headers["content-type"]?.includes("json") && !headers.etag;
    return isApiCall ? Buffer.from(body.toString().replace(ORIGIN, behind)) : body;
  }

  async function listen(origin: string): Promise<void> {
    const server = createServer({ keepAliveTimeout: 120_000 }, (incoming, response) => {
      relay(origin, incoming, response).catch((error: Error) => refuse(response, 502, error.message));
    });
    servers.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    fronts.set(origin, `http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  }

  async function front(url: string): Promise<void> {
    const { origin } = loopbackUrl(url);
    if (!listening.has(origin)) listening.set(origin, listen(origin));
    await listening.get(origin);
  }

  async function rewritten(reply: IncomingMessage): Promise<Buffer> {
    const body = await buffer(reply);
    // Swift's JSON is users' own data.
    if (!reply.headers["content-type"]?.includes("json") || reply.headers["x-trans-id"]) return body;
    const parsed: unknown = reply.headers["x-subject-token"] && JSON.parse(body.toString());
    if (v.is(catalogReply, parsed)) {
      for (const { url } of parsed.token.catalog.flatMap((service) => service.endpoints)) await front(url);
    }
    return Buffer.from(disguise(body.toString()));
  }

  async function relay(origin: string, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = "GET", url: path = "/" } = incoming;
    const fault = faults?.(method, path);
    const logged: ProxiedRequest = { method, path, fault, startedAt: performance.now() };
    requests.push(logged);
    const sent = await buffer(incoming);
    if (latencyMs) await sleep(latencyMs);
    if (fault === "429" || fault === "503") return refuse(response, Number(fault));
    if (fault === "reset") return void incoming.socket.resetAndDestroy();

    const reply = await forward(origin, ca, incoming, undisguised(incoming, sent));
    logged.status = reply.statusCode;
    const body = await rewritten(reply);
    if (fault === "lost, 503") return refuse(response, 503);
    if (fault === "lost, 504") return refuse(response, 504);
    if (fault === "lost, reset") return void incoming.socket.resetAndDestroy();

    const { connection, "transfer-encoding": chunked, "content-length": length, location, ...headers } = reply.headers;
    response.writeHead(reply.statusCode ?? 502, {
      ...headers,
      ...(location && { location: disguise(location) }),
      // Swift tells an object's size in this way.
      ...(method === "HEAD" && length && { "content-length": length }),
    });
    response.end(body);
    logged.answeredAt = performance.now();
  }

  const authUrl = String(login.OS_AUTH_URL);
  await front(authUrl);
  return {
    env: { ...login, OS_AUTH_URL: disguise(authUrl) },
    requests,
    async close(): Promise<void> {
      const closed = servers.map((server) => once(server.close(), "close"));
      for (const server of servers) server.closeAllConnections();
      await Promise.all(closed);
    },
  };
}
