// Loopback servers for tests that need replies which no healthy cloud would give.
import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from "node:http";
import { createServer as createTlsServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { Connection, type ConnectionOptions } from "../../src/cloud/connection.ts";
import type { ProviderArguments } from "../../src/cloud/settings/arguments.ts";

interface Seen {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

type Responder = (response: ServerResponse, request: Seen) => void;

interface Served {
  url: string;
  server: Server;
  seen: Seen[];
  /** One responder per request; the last one stays. */
  script(...responders: Responder[]): void;
}

export function reply(status: number, body: unknown = "", headers: Record<string, string> = {}): Responder {
  const type = typeof body === "string" ? "text/html" : "application/json";
  return (response) => {
    response.writeHead(status, { "content-type": type, ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  };
}

export const reset: Responder = (response) => void response.socket?.destroy();
export const stall: Responder = () => {};

export async function serve(tls?: ServerOptions): Promise<Served> {
  const seen: Seen[] = [];
  let queue = [reply(200, {})];
  const handle = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const entry = { method: request.method ?? "", url: request.url ?? "", headers: request.headers, body };
    seen.push(entry);
    (queue.length > 1 ? queue.shift() : queue[0])?.(response, entry);
  };
  const server = tls ? createTlsServer(tls, handle) : createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address() as AddressInfo;
  const script = (...responders: Responder[]): void => {
    queue = responders;
  };
  return { url: tls ? `https://localhost:${port}` : `http://127.0.0.1:${port}`, server, seen, script };
}

interface ScriptedCloud {
  keystone: Served;
  /** Stands for every other service. */
  api: Served;
  /** What the next token lists: type, URL, region and interface. */
  catalog: [string, string, string?, string?][];
  issue: Responder;
  log: string[];
  open(args?: ProviderArguments, options?: ConnectionOptions): Promise<Connection>;
}

export const PASSWORD = "correct horse";

export async function scriptedCloud(tls?: ServerOptions): Promise<ScriptedCloud> {
  const keystone = await serve(tls);
  const api = await serve(tls);
  const cloud: ScriptedCloud = {
    keystone,
    api,
    catalog: ["network", "compute", "volumev3", "sharev2", "image", "load-balancer", "dns", "object-store"].map(
      (type) => [type, api.url],
    ),
    log: [],
    issue(response, request) {
      const catalog = cloud.catalog.map(([type, url, region = "one", at = "public"]) => ({
        type,
        endpoints: [{ url, region, interface: at }],
      }));
      const expires_at = new Date(Date.now() + 3_600_000).toISOString();
      const token = { expires_at, user: { id: "u1" }, project: { id: "p1" }, catalog };
      const headers = { "x-subject-token": `token-${keystone.seen.length}`, date: new Date().toUTCString() };
      reply(201, { token }, headers)(response, request);
    },
    async open(args = {}, options = {}) {
      const connection = await Connection.open(
        { auth_url: keystone.url, user_name: "ada", password: PASSWORD, tenant_name: "web", ...args },
        { env: {}, backoffMs: 1, log: (level, message) => cloud.log.push(`${level} ${message}`), ...options },
      );
      onTestFinished(() => connection.close());
      return connection;
    },
  };
  keystone.script(cloud.issue);
  return cloud;
}
