// The kinds of fault, and the requests of an operation at which they are injected.
import { createRequire } from "node:module";
import { cinderErrorBody } from "../../src/sandbox/cinder/errors.ts";
import { ApiError, identityErrorBody } from "../../src/sandbox/core/errors.ts";
import { glanceErrorBody } from "../../src/sandbox/glance/errors.ts";
import type { Fault, LoggedRequest } from "../../src/sandbox/index.ts";
import { neutronErrorBody } from "../../src/sandbox/neutron/errors.ts";
import { octaviaErrorBody } from "../../src/sandbox/octavia/errors.ts";
import { UUID } from "./compare-objects.ts";

export const STALL_MS = 5000;

// undici's timeouts run on a coarse clock of its own. Moving it on saves a second or more for each stall.
const clock: { tick(ms: number): void } = createRequire(import.meta.url)("undici/lib/util/timers.js");

function outlastStall(): void {
  // A timer starts to run at the first tick after it was set.
  clock.tick(1000);
  clock.tick(2 * STALL_MS);
}

const page = (status: number, headers = {}) => ({
  status,
  headers: { "content-type": "text/html", ...headers },
  body: `<html><body><h1>${status}</h1></body></html>`,
});

export const FAULTS: Record<string, Fault> = {
  "429": { respond: page(429, { "retry-after": "0.002" }) },
  "500": { respond: page(500) },
  "502": { respond: page(502) },
  "503": { respond: page(503) },
  "504": { respond: page(504) },
  "a proxy's 404": { respond: page(404) },
  "a reset": { reset: true },
  "a reply lost to a reset": { loseReply: "reset" },
  "a reply lost to a 503": { loseReply: page(503) },
  "a reply lost to a 504": { loseReply: page(504) },
  "truncated JSON": { loseReply: { status: 200, headers: { "content-type": "application/json" }, body: '{"id": "' } },
  "an expired token": {
    respond: { status: 401, body: identityErrorBody(new ApiError(401, "Unauthorized", "The token has expired.")) },
  },
  "a stall": {
    stall: true,
    when: () => Boolean(setImmediate(outlastStall)),
  },
};

const ERROR_BODIES = { network: neutronErrorBody, image: glanceErrorBody, "load-balancer": octaviaErrorBody };

/** The service's own "not found", as a replica that lags gives it. */
export function denial({ service }: LoggedRequest): Fault {
  const error = new ApiError(404, service === "network" ? "NotFound" : "itemNotFound", "It could not be found.");
  return { respond: { status: 404, body: (ERROR_BODIES[service] ?? cinderErrorBody)(error) } };
}

export const isLogin = ({ service }: LoggedRequest): boolean => service === "identity";

/** A delete, an action or an attachment. A create or an update that a service gives up ends in an error status. */
const mayBeDropped = (request: LoggedRequest): boolean =>
  /^DELETE |^POST .*\/(action (?!allow_access)|os-volume_attachments$)/.test(shapeOf(request));

/** The faults to try on a request. A refused login is final, so it is not among them. A reply to HEAD has no body to cut. */
export function faultsFor(request: LoggedRequest): [string, Fault][] {
  const all = { ...FAULTS, ...(mayBeDropped(request) && { "accepted, then dropped": { drop: true } }) };
  return Object.entries(all)
    .filter(([, { respond }]) => !(isLogin(request) && respond?.status === 401))
    .filter(([kind]) => !(request.method === "HEAD" && kind === "truncated JSON"));
}

export function shapeOf({ method, path, body }: LoggedRequest): string {
  const action = path.endsWith("/action") ? ` ${Object.keys(body ?? {})}` : "";
  return `${method} ${path.replace(UUID, "ID")}${action}`;
}

/** Names the requests of one run in turn. Polls between the same two writes share a name, however many there are. */
export function placeNamer(): (request: LoggedRequest) => string {
  const writes: string[] = [];
  return (request) => {
    const shape = shapeOf(request);
    if (isLogin(request)) return shape;
    if (request.method === "GET") return `${shape} after write ${writes.length}`;
    writes.push(shape);
    return `${shape} #${writes.filter((each) => each === shape).length}`;
  };
}
