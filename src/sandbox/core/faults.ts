import type { Socket } from "node:net";
import { isObject, type Json, parseJson } from "./json.ts";
import type { LoggedRequest } from "./request-log.ts";

interface Reply {
  status: number;
  /** A string is sent as it is, anything else as JSON. Empty by default. */
  body?: unknown;
  headers?: Record<string, string>;
}

/** Applies to requests that meet every condition given. Faults that match one request nest, the oldest outermost. */
export interface Fault {
  service?: string;
  method?: string | RegExp;
  /** Tested against `LoggedRequest.path`. */
  path?: RegExp;
  when?(request: LoggedRequest): boolean;
  /** Matching requests to let through first. */
  skip?: number;
  /** How many requests it affects. By default it applies until it is removed. */
  times?: number;

  /** Answers without performing the request. */
  respond?: Reply;
  /** Resets the connection without performing the request. */
  reset?: boolean;
  /** Performs the request, then resets the connection or sends this status or reply instead. */
  loseReply?: "reset" | number | Reply;
  /** Accepts the request, and gives up its background work: after the transitional status, all is as it was. */
  drop?: boolean;
  /** Holds the request for so many milliseconds, or until the fault is removed. If the client leaves, it is dropped. */
  stall?: number | true;
  before?(request: LoggedRequest): unknown;
  /** Runs once the request is performed, before the reply is sent. A patch made at once precedes its background work. */
  after?(request: LoggedRequest, reply: Json | undefined): unknown;
  /** Returns a new JSON reply, or changes the given one in place. */
  rewrite?(reply: Json, request: LoggedRequest): unknown;
}

interface Armed {
  fault: Fault;
  seen: number;
  stalled: Set<() => void>;
}

/** Undefined stands for a reset connection. */
type Outcome = Promise<Response | undefined>;

type Perform = (drop?: boolean) => Outcome;

export class Faults {
  /** An `after` callback is running, and has not awaited anything yet. */
  isCallingAfter = false;
  readonly #armed = new Set<Armed>();

  add(fault: Fault): () => void {
    const armed: Armed = { fault, seen: 0, stalled: new Set() };
    this.#armed.add(armed);
    return () => {
      this.#armed.delete(armed);
      for (const release of armed.stalled) release();
    };
  }

  run(request: LoggedRequest, socket: Socket, perform: Perform): Outcome {
    const chain = [...this.#armed].reduceRight<Perform>(
      (next, armed): Perform =>
        (drop) =>
          applies(armed, request)
            ? this.#apply(armed, request, socket, () => next(drop || armed.fault.drop))
            : next(drop),
      perform,
    );
    return chain();
  }

  async #apply(armed: Armed, request: LoggedRequest, socket: Socket, perform: () => Outcome): Outcome {
    const { before, stall, reset, respond, after, loseReply, rewrite } = armed.fault;
    if (stall) await hold(armed, socket, stall);
    await before?.(request);
    if (reset || (stall && socket.destroyed)) return undefined;
    if (respond) return toResponse(respond);

    const response = await perform();
    if (!response) return undefined;
    const parsed = parseJson(await response.clone().text());
    const reply = isObject(parsed) ? parsed : undefined;
    await this.#callAfter(() => after?.(request, reply));
    if (loseReply === "reset") return undefined;
    if (loseReply) return toResponse(typeof loseReply === "number" ? { status: loseReply } : loseReply);
    if (!rewrite || !reply) return response;
    return new Response(JSON.stringify((await rewrite(reply, request)) ?? reply), response);
  }

  #callAfter(call: () => unknown): unknown {
    this.isCallingAfter = true;
    try {
      return call();
    } finally {
      this.isCallingAfter = false;
    }
  }
}

function applies(armed: Armed, request: LoggedRequest): boolean {
  const { service, method, path, when, skip = 0, times = Number.POSITIVE_INFINITY } = armed.fault;
  // search() ignores the position that a global RegExp remembers.
  const fits = (wanted: string | RegExp | undefined, text: string): boolean =>
    wanted instanceof RegExp ? text.search(wanted) >= 0 : wanted === undefined || wanted === text;
  if (!fits(service, request.service) || !fits(method, request.method) || !fits(path, request.path)) return false;
  if (when && !when(request)) return false;
  armed.seen += 1;
  return armed.seen > skip && armed.seen <= skip + times;
}

function hold({ stalled }: Armed, socket: Socket, stall: number | true): Promise<void> {
  return new Promise((resolve) => {
    const timer = stall === true ? undefined : setTimeout(release, stall);
    function release(): void {
      clearTimeout(timer);
      stalled.delete(release);
      socket.off("close", release);
      resolve();
    }
    stalled.add(release);
    socket.once("close", release);
  });
}

function toResponse({ status, body, headers }: Reply): Response {
  if (body === undefined || typeof body === "string") return new Response(body, { status, headers });
  return Response.json(body, { status, headers });
}
