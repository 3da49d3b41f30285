import { setMaxListeners } from "node:events";
import { ApiError, CloudError, InterruptedError, OutcomeUnknownError } from "../errors.ts";
import { SERVICES } from "../services.ts";
import { type Call, isRead, isRepeatable, kindOf, requestHeaders } from "./calls.ts";
import { type Fault, readFault } from "./faults.ts";
import { Liveness, type Probe } from "./liveness.ts";
import type { ApiReply, Log } from "./messages.ts";
import { withinOrigin } from "./redirects.ts";
import { decodeSuccess, OversizedReplyError, readWhole, statusText, type WholeReply } from "./replies.ts";
import {
  type FailureKind,
  isOverload,
  isThrottled,
  judgeStatus,
  longestPause,
  Retries,
  type RetrySettings,
  retryAfterMs,
} from "./retries.ts";
import { Secrets, secretsIn } from "./secrets.ts";
import { Throttle } from "./throttle.ts";
import { AttemptAborter, timeLimits } from "./time-limits.ts";
import { NetworkError, type Transport } from "./transport.ts";
import { UploadSource } from "./upload.ts";
import { redirectTarget, shownUrl, withoutCredentials } from "./urls.ts";
import { pause } from "./waiting.ts";

const DEFAULT_DEADLINE_MS = 300_000;
/** How long a write in flight may continue after an interrupt, in multiples of `quietMs`. */
const INTERRUPT_GRACE = 3;
const RULES = "An application credential gets this answer to any request that its access rules leave out";
const TIMED_OUT = "the operation's timeout has passed";
const GONE = "the service answers no request at all";

interface ClientOptions extends RetrySettings {
  log: Log;
  noCacheHeader: boolean;
  stallMs: number | undefined;
  quietMs: number;
  beforeWrite?: ((signal: AbortSignal) => Promise<void>) | undefined;
}

/** What the attempts of one request share. */
interface RequestState {
  readonly throttle: Throttle;
  readonly liveness: Liveness;
  readonly stop: AbortSignal;
  readonly deadline: number;
  stalls: number;
  /** When the first of the attempts that have had no reply was sent. */
  unansweredSince?: number | undefined;
}

/** Why one attempt failed. */
interface Failure {
  reason: string;
  /** Unset if trying again cannot help. */
  failureKind?: FailureKind | undefined;
  /** The request may have taken effect. */
  uncertain: boolean;
  reply?: WholeReply;
  fault?: Fault;
}

/** Sends API requests until they succeed, are refused, or run out of time. */
export class HttpClient {
  readonly secrets = new Secrets();
  /** Aborted when a connection first fails. */
  readonly unreachable = new AbortController();
  readonly longestPauseMs: number;
  readonly #transport: Transport;
  readonly #options: ClientOptions;
  readonly #throttles = new Map<string, Throttle>();
  readonly #services = new Map<string, Liveness>();
  /** The services whose successes come without a request id, as behind a proxy that strips it. */
  readonly #withoutIds = new Set<string>();
  readonly #closing = new AbortController();
  #hasWritten = false;

  constructor(transport: Transport, options: ClientOptions) {
    this.#transport = transport;
    this.#options = options;
    this.longestPauseMs = longestPause(options);
    setMaxListeners(0, this.#closing.signal);
  }

  async send(call: Call): Promise<ApiReply> {
    const requestState = this.#begin(call);
    const { stop } = requestState;
    const retries = new Retries(this.#options, requestState.deadline);
    let resent = false;
    let renewed = false;
    for (;;) {
      const token = (await call.tokens?.identity(stop))?.token;
      if (call.tokens && !isRead(call) && !call.isLock) await this.#options.beforeWrite?.(stop);
      const outcome = await this.#attempt(call, requestState, token);
      if (!("reason" in outcome)) return outcome;

      const tries = retries.failures + 1;
      if (outcome.uncertain && !isRepeatable(call)) {
        const { status = 0, headers } = outcome.reply ?? {};
        const overload = isOverload(status) ? { retryAfterMs: retryAfterMs(headers?.["retry-after"]) } : undefined;
        throw new OutcomeUnknownError(`${explain(call, outcome, tries)} The request may have taken effect.`, overload);
      }
      const refusedToken = outcome.reply?.status === 401 && token !== undefined;
      // Renewing twice in a row is pointless, but a token can expire again during a long wait.
      renewed = refusedToken && !renewed && call.tokens?.reject(token) === true;
      if (renewed) continue;

      if (call.perishable && outcome.reply) throw finalError(explain(call, outcome, tries), outcome, resent);
      const delay = outcome.failureKind && retries.next(outcome.failureKind, outcome.reply?.headers["retry-after"]);
      if (delay === undefined) {
        if (outcome.failureKind && requestState.unansweredSince && !call.dispensable)
          requestState.liveness.giveUp(requestState.unansweredSince, outcome.reason);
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

  #begin(call: Call): RequestState {
    const { origin } = call.url;
    const throttle = this.#throttles.get(origin) ?? new Throttle();
    this.#throttles.set(origin, throttle);
    // One gateway may front every service and stay up when one fails, so each service is tracked separately.
    const key = `${call.service} ${origin}`;
    const { quietMs } = this.#options;
    const liveness =
      this.#services.get(key) ??
      new Liveness({ quietMs, verdictMs: this.longestPauseMs, persists: () => this.#hasWritten });
    this.#services.set(key, liveness);
    this.#hasWritten ||= call.tokens !== undefined && !isRead(call);
    const stop = AbortSignal.any([this.#closing.signal, ...(call.signal ? [call.signal] : [])]);
    return { throttle, liveness, stop, deadline: call.deadline ?? Date.now() + DEFAULT_DEADLINE_MS, stalls: 0 };
  }

  #probe({ root: url, upload }: Call): Probe | undefined {
    // An upload may keep a service busy for hours.
    if (!url || upload) return undefined;
    return async (stallMs) => {
      const headers = { "user-agent": "stackwright" };
      const signal = AbortSignal.timeout(Math.ceil(stallMs));
      (await this.#transport.send({ method: "GET", url, headers, stallMs, signal })).body.destroy();
    };
  }

  async #attempt(call: Call, requestState: RequestState, token: string | undefined): Promise<ApiReply | Failure> {
    const headers = requestHeaders(call, token, this.#options.noCacheHeader);
    const exchange = (): Promise<WholeReply> =>
      withinOrigin(call, (url) => this.#once({ ...call, url }, headers, requestState));
    const pushedBack = ({ status }: WholeReply): boolean => isThrottled(status) || status === 503;
    let reply: WholeReply;
    try {
      // An upload bypasses the throttle, since it could occupy a slot for hours.
      reply = await (call.upload ? exchange() : requestState.throttle.run(exchange, pushedBack, requestState.stop));
    } catch (error) {
      if (error instanceof OversizedReplyError) return { reason: error.message, uncertain: true };
      if (!(error instanceof NetworkError)) throw error;
      return this.#unanswered(call, requestState, error);
    }
    return this.#interpret(call, headers, reply);
  }

  async #unanswered(call: Call, requestState: RequestState, error: NetworkError): Promise<Failure> {
    const { liveness, unansweredSince = Date.now() } = requestState;
    const reason = `${error.connected ? "no reply" : "cannot connect"}: ${this.secrets.scrub(error.message)}`;
    if (!error.connected) this.unreachable.abort();
    if (error.stalled) requestState.stalls++;
    if (error.stalled || (error.connected && error.message.startsWith(TIMED_OUT))) liveness.reached();
    const probe = this.#probe(call);
    // Once one request has given up on a service, the others fail without the same wait.
    const asks = probe && !error.lasting && !liveness.givenUp;
    const gone =
      error.message.startsWith(GONE) || (asks && (await liveness.isGone(unansweredSince, probe, requestState.stop)));
    if (gone) liveness.giveUp(unansweredSince, reason);
    const failureKind = error.lasting || liveness.givenUp ? undefined : liveness.everHeard ? "passing" : "unreachable";
    return { reason, failureKind, uncertain: error.connected && !error.lasting };
  }

  async #once(call: Call, headers: Record<string, string>, requestState: RequestState): Promise<WholeReply> {
    const { method, url } = call;
    const { liveness, stop } = requestState;
    if (stop.aborted) throw new InterruptedError();
    liveness.check(`${method} ${shownUrl(url)}`);
    const started = performance.now();
    const log = (result: string, requestId?: string): void => {
      const took = Math.round(performance.now() - started);
      this.#options.log("debug", `${method} ${shownUrl(url)} ${result} ${took} ms${requestId ? ` ${requestId}` : ""}`);
    };
    const source = call.upload && new UploadSource(call.upload.open());
    const body = source?.stream ?? (call.body === undefined ? undefined : JSON.stringify(call.body));
    const { stallMs, totalMs } = timeLimits(
      kindOf(call),
      requestState.deadline - Date.now(),
      requestState.stalls,
      this.#options.stallMs,
    );
    const graceMs = isRead(call) || call.upload ? 0 : this.#options.quietMs * INTERRUPT_GRACE;
    const aborter = new AttemptAborter();
    aborter.after(totalMs, TIMED_OUT);
    aborter.onInterrupt(stop, graceMs);
    requestState.unansweredSince ??= Date.now();
    const probe = this.#probe(call);
    let isConnected = false;
    const onConnected = (): void => {
      isConnected = true;
    };
    if (probe)
      aborter.when(
        liveness.watch(requestState.unansweredSince, probe, () => isConnected, aborter.done),
        GONE,
      );
    try {
      const { signal } = aborter;
      const download = await this.#transport.send({ method, url, headers, body, stallMs, signal, onConnected });
      liveness.heard();
      requestState.unansweredSince = undefined;
      const reply = await readWhole(download, method);
      log(String(reply.status), reply.requestId);
      return reply;
    } catch (error) {
      log(`failed (${error instanceof CloudError ? this.secrets.scrub(error.message) : "internal error"})`);
      if (stop.aborted && graceMs === 0) throw new InterruptedError();
      throw source?.failure ?? error;
    } finally {
      aborter.close();
      source?.close();
    }
  }

  #interpret(call: Call, headers: Record<string, string>, reply: WholeReply): ApiReply | Failure {
    const { service, method } = call;
    const { status, requestId } = reply;
    const place = `${service} ${call.url.origin}`;
    // Most services list their versions under "300 Multiple Choices".
    if ((status >= 200 && status < 300) || (status === 300 && call.unversioned)) {
      if (requestId) this.#withoutIds.delete(place);
      else if (SERVICES[service].faults === "page" && !call.unversioned) this.#withoutIds.add(place);
      const decoded = decodeSuccess(reply, { service, method, accept: headers.accept ?? "" });
      const type = reply.headers["content-type"] ?? "no content type";
      const reason = `${statusText(status)} with a body that is not valid JSON (${type}, ${reply.bytes.length} bytes)`;
      return decoded ?? { reason, failureKind: "strange", uncertain: true, reply };
    }
    const scrub = (text: string): string => this.secrets.scrub(text, secretsIn([call.body, headers]));
    const text = new TextDecoder().decode(reply.bytes);
    const isMarked = requestId !== undefined || this.#withoutIds.has(place);
    const fault = readFault(service, { method, status, text, isMarked }, scrub);
    const target = redirectTarget(status, reply.headers.location, call.url);
    const origin = fault.fromService ? "" : ` (not in the form of ${SERVICES[service].title}'s own errors)`;
    const reason = target
      ? `${statusText(status)}: a redirect to ${scrub(withoutCredentials(target))} was not followed. If that is the right address, configure it`
      : `${statusText(status)}${fault.type ? ` (${fault.type})` : ""}${origin}${fault.detail ? `: ${fault.detail}` : ""}`;
    const isOwnRefusal = fault.inOwnForm && requestId !== undefined;
    const isBrief = SERVICES[service].isBriefFault?.({ method, status, type: fault.type });
    return {
      reason:
        status === 401 && call.tokens && service !== "identity" ? `${reason.replace(/\.$/, "")}. ${RULES}` : reason,
      reply,
      fault,
      ...(isBrief
        ? { failureKind: "strange", uncertain: false }
        : judgeStatus(status, fault.fromService, isOwnRefusal)),
    };
  }
}

function explain({ method, url }: Call, { reason, reply }: Failure, tries: number): string {
  const retryAfter =
    reply && (isThrottled(reply.status) || reply.status === 503) ? reply.headers["retry-after"] : undefined;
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
