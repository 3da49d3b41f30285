import { setMaxListeners } from "node:events";
import { ApiError, CloudError, InterruptedError, OutcomeUnknownError } from "../errors.ts";
import { SERVICES } from "../services.ts";
import { type Fault, readFault } from "./faults.ts";
import type { ApiReply, ApiRequest, Log } from "./messages.ts";
import { decodeSuccess, OversizedReplyError, readWhole, statusText, type WholeReply } from "./replies.ts";
import { judgeStatus, longestPause, Retries, type RetrySettings, type Trouble } from "./retries.ts";
import { Secrets, secretsIn } from "./secrets.ts";
import { Throttle } from "./throttle.ts";
import { NetworkError, type Transport } from "./transport.ts";
import { UploadSource } from "./upload.ts";
import { redirectTarget, shownUrl, withoutCredentials } from "./urls.ts";
import { pause } from "./waiting.ts";

const DEFAULT_DEADLINE_MS = 300_000;
const STALL_MS = { read: 60_000, write: 180_000, upload: 600_000 };
const MAX_REDIRECTS = 5;

interface TokenSource {
  identity(signal?: AbortSignal): Promise<{ token: string }>;
  reject(token: string): boolean;
}

interface Call extends Omit<ApiRequest, "path" | "query" | "region"> {
  url: URL;
  tokens?: TokenSource;
  stallMs?: number;
}

interface ClientOptions extends RetrySettings {
  log: Log;
  noCacheHeader: boolean;
  stallMs: number | undefined;
}

interface Host {
  throttle: Throttle;
  state: "untried" | "answered" | "unreachable";
}

/** Why one attempt failed. */
interface Failure {
  reason: string;
  /** Unset if trying again cannot help. */
  trouble?: Trouble | undefined;
  /** The request may have taken effect. */
  uncertain: boolean;
  reply?: WholeReply;
  fault?: Fault;
}

/** Sends API requests until they succeed, are refused, or run out of time. */
export class HttpClient {
  readonly secrets = new Secrets();
  readonly longestPauseMs: number;
  readonly #transport: Transport;
  readonly #options: ClientOptions;
  readonly #hosts = new Map<string, Host>();
  readonly #closing = new AbortController();

  constructor(transport: Transport, options: ClientOptions) {
    this.#transport = transport;
    this.#options = options;
    this.longestPauseMs = longestPause(options);
    setMaxListeners(0, this.#closing.signal);
  }

  async send(call: Call): Promise<ApiReply> {
    const stop = call.signal ? AbortSignal.any([call.signal, this.#closing.signal]) : this.#closing.signal;
    const retries = new Retries(this.#options, call.deadline ?? Date.now() + DEFAULT_DEADLINE_MS);
    const host = this.#hosts.get(call.url.origin) ?? { throttle: new Throttle(), state: "untried" };
    this.#hosts.set(call.url.origin, host);
    let resent = false;
    let renewed = false;
    for (;;) {
      const token = (await call.tokens?.identity(stop))?.token;
      const outcome = await this.#attempt(call, host, token, stop, retries.failures);
      if (!("reason" in outcome)) return outcome;

      const tries = retries.failures + 1;
      if (outcome.uncertain && !(call.repeatable ?? call.method !== "POST")) {
        throw new OutcomeUnknownError(`${explain(call, outcome, tries)} The request may have taken effect.`);
      }
      const refusedToken = outcome.reply?.status === 401 && token !== undefined;
      // Renewing twice in a row is pointless, but a token can expire again during a long wait.
      renewed = refusedToken && !renewed && call.tokens?.reject(token) === true;
      if (renewed) continue;

      const delay = outcome.trouble && retries.next(outcome.trouble, outcome.reply?.headers["retry-after"]);
      if (delay === undefined) {
        if (outcome.trouble === "unreachable" && host.state === "untried") host.state = "unreachable";
        throw finalError(explain(call, outcome, tries), outcome, resent);
      }
      resent ||= outcome.uncertain;
      if (tries === 5) this.#options.log("warn", `${explain(call, outcome, tries)} Still trying.`);
      await pause(delay, stop);
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#transport.close();
  }

  async #attempt(
    call: Call,
    host: Host,
    token: string | undefined,
    stop: AbortSignal,
    failures: number,
  ): Promise<ApiReply | Failure> {
    const headers = requestHeaders(call, token, this.#options.noCacheHeader);
    const exchange = (): Promise<WholeReply> => this.#exchange(call, headers, stop, failures);
    const pushedBack = ({ status }: WholeReply): boolean => status === 429 || status === 503;
    let reply: WholeReply;
    try {
      // An upload would hold its place for hours.
      reply = await (call.upload ? exchange() : host.throttle.run(exchange, pushedBack, stop));
    } catch (error) {
      if (error instanceof OversizedReplyError) return { reason: error.message, uncertain: true };
      if (!(error instanceof NetworkError)) throw error;
      // Once one request has waited for a host in vain, the others need not.
      const hopeless = error.lasting || host.state === "unreachable";
      const trouble = hopeless ? undefined : host.state === "answered" ? "passing" : "unreachable";
      const reason = `${error.connected ? "no reply" : "cannot connect"}: ${this.secrets.scrub(error.message)}`;
      return { reason, trouble, uncertain: error.connected && !error.lasting };
    }
    host.state = "answered";
    return this.#interpret(call, headers, reply);
  }

  /** One request and its whole reply, following redirects within the same origin only. */
  async #exchange(
    call: Call,
    headers: Record<string, string>,
    stop: AbortSignal,
    failures: number,
  ): Promise<WholeReply> {
    let { url } = call;
    for (let hops = 0; ; hops++) {
      if (stop.aborted) throw new InterruptedError();
      const reply = await this.#once({ ...call, url }, headers, stop, failures);
      const target = redirectTarget(reply.status, reply.headers.location, url);
      const keepsMethod = isRead(call) || reply.status >= 307;
      if (target?.origin !== url.origin || !keepsMethod || hops === MAX_REDIRECTS) return reply;
      url = target;
    }
  }

  async #once(call: Call, headers: Record<string, string>, stop: AbortSignal, failures: number): Promise<WholeReply> {
    const { method, url } = call;
    const started = performance.now();
    const log = (result: string, requestId?: string): void => {
      const took = Math.round(performance.now() - started);
      this.#options.log("debug", `${method} ${shownUrl(url)} ${result} ${took} ms${requestId ? ` ${requestId}` : ""}`);
    };
    const signal = isRead(call) || call.upload ? stop : undefined;
    const usualMs = call.stallMs ?? STALL_MS[call.upload ? "upload" : isRead(call) ? "read" : "write"];
    // A reply that is merely slow must get through in the end.
    const stallMs = (this.#options.stallMs ?? usualMs) * Math.min(failures + 1, 4);
    const source = call.upload && new UploadSource(call.upload.open());
    const body = source?.stream ?? (call.body === undefined ? undefined : JSON.stringify(call.body));
    try {
      const reply = await readWhole(
        await this.#transport.send({ method, url, headers, body, stallMs, signal }),
        method,
      );
      log(String(reply.status), reply.requestId);
      return reply;
    } catch (error) {
      log(`failed (${error instanceof CloudError ? this.secrets.scrub(error.message) : "internal error"})`);
      if (signal?.aborted) throw new InterruptedError();
      throw source?.failure ?? error;
    } finally {
      source?.close();
    }
  }

  #interpret(call: Call, headers: Record<string, string>, reply: WholeReply): ApiReply | Failure {
    const { service, method } = call;
    const { status, requestId } = reply;
    // Most services list their versions under "300 Multiple Choices".
    if ((status >= 200 && status < 300) || (status === 300 && call.unversioned)) {
      const decoded = decodeSuccess(reply, { service, method, accept: headers.accept ?? "" });
      const type = reply.headers["content-type"] ?? "no content type";
      const reason = `${statusText(status)} with a body that is not valid JSON (${type}, ${reply.bytes.length} bytes)`;
      return decoded ?? { reason, trouble: "strange", uncertain: true, reply };
    }
    const scrub = (text: string): string => this.secrets.scrub(text, secretsIn([call.body, headers]));
    const text = new TextDecoder().decode(reply.bytes);
    const fault = readFault(service, { method, status, text, requestId }, scrub);
    const target = redirectTarget(status, reply.headers.location, call.url);
    const origin = fault.fromService ? "" : ` (not in the form of ${SERVICES[service].title}'s own errors)`;
    const reason = target
      ? `${statusText(status)}: a redirect to ${scrub(withoutCredentials(target))} was not followed. If that is the right address, configure it`
      : `${statusText(status)}${fault.type ? ` (${fault.type})` : ""}${origin}${fault.detail ? `: ${fault.detail}` : ""}`;
    return { reason, reply, fault, ...judgeStatus(status, fault.fromService) };
  }
}

function isRead({ method }: Call): boolean {
  return method === "GET" || method === "HEAD";
}

function requestHeaders(call: Call, token: string | undefined, noCache: boolean): Record<string, string> {
  const headers: Record<string, string> = { accept: "application/json", "user-agent": "stackwright" };
  if (noCache) headers["cache-control"] = "no-cache";
  if (call.body !== undefined) headers["content-type"] = "application/json";
  if (call.upload) headers["content-type"] = "application/octet-stream";
  if (call.upload?.length !== undefined) headers["content-length"] = String(call.upload.length);
  if (call.microversion) Object.assign(headers, SERVICES[call.service].microversionHeaders?.(call.microversion));
  for (const [name, value] of Object.entries(call.headers ?? {})) headers[name.toLowerCase()] = value;
  if (token) headers["x-auth-token"] = token;
  return headers;
}

function explain({ method, url }: Call, { reason, reply }: Failure, tries: number): string {
  const retryAfter = reply?.status === 429 || reply?.status === 503 ? reply.headers["retry-after"] : undefined;
  const notes = [
    reply?.requestId && `request id ${reply.requestId}`,
    retryAfter && `Retry-After: ${retryAfter}`,
    tries > 1 && `${tries} tries`,
  ].filter(Boolean);
  const said = reason.replace(/\.$/, "");
  return `${method} ${shownUrl(url)}: ${said}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}.`;
}

function finalError(message: string, { reply, fault }: Failure, resent: boolean): CloudError {
  if (!reply || !fault) return new CloudError(message);
  return new ApiError(message, { ...fault, status: reply.status, requestId: reply.requestId, resent });
}
