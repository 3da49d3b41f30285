import type { Readable } from "node:stream";
import { createSecureContext, type SecureContext } from "node:tls";
import type { Dispatcher } from "undici";
import { CloudError, errorCode, InterruptedError } from "../errors.ts";
import type { TlsSettings } from "../settings/tls.ts";
import type { ApiRequest, Download, ReplyHeaders } from "./messages.ts";
import { proxyFor } from "./proxy.ts";
import { machineAuthorities } from "./trust.ts";
import { unlessAborted } from "./waiting.ts";

export const CONNECT_TIMEOUT_MS = 10_000;
/** Node.js gives up each of a host's addresses but the last after 250 ms, which a distant host cannot meet. */
const ADDRESS_TIMEOUT_MS = 2500;

export interface Outgoing {
  method: ApiRequest["method"];
  url: URL;
  headers: Record<string, string>;
  body?: string | Readable | undefined;
  /** How long the peer may stay silent. */
  stallMs: number;
  signal: AbortSignal | undefined;
  onConnected?(): void;
}

/** As the reason of an abort, it makes the request fail as unanswered rather than as interrupted. */
export class CutOff extends Error {}

/** No whole reply came. Unless `connected`, not a byte of the request was sent. */
export class NetworkError extends CloudError {
  readonly connected: boolean;
  /** Trying again cannot help. */
  readonly lasting: boolean;
  readonly stalled: boolean;

  constructor(cause: unknown, connected: boolean, proxy?: URL) {
    const code = errorCode(cause) ?? "";
    const text = (cause instanceof Error && cause.message.trim()) || code;
    const untrusted = /CERT|UNABLE_TO_|^INVALID_(CA|PURPOSE)$/.test(code) && !code.includes("ALERT");
    const hint = untrusted ? "; if the cloud has its own CA, name it in cacert_file or OS_CACERT" : "";
    const stalled = /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(code);
    super(`${stalled ? "the connection stalled" : text}${proxy ? ` (through the proxy ${proxy.host})` : ""}${hint}`);
    this.connected = connected;
    this.stalled = stalled;
    this.lasting =
      untrusted ||
      /^ERR_SSL_(WRONG_VERSION_NUMBER|.*ALERT_(.*CERTIFICATE|UNKNOWN_CA|HANDSHAKE))|^UND_ERR_(INVALID_ARG|REQ_CONTENT)/.test(
        code,
      ) ||
      /^Proxy response \(40[37]\)/.test(text);
  }
}

/** Sends one request, once, over pooled connections. The cloud and users' own URLs each get a transport. */
export class Transport {
  readonly #tls: TlsSettings;
  readonly #env: NodeJS.ProcessEnv;
  readonly #audience: "cloud" | "anyone";
  readonly #dispatchers = new Map<string, Promise<Dispatcher>>();
  #closed = false;

  constructor(tls: TlsSettings, env: NodeJS.ProcessEnv, audience: "cloud" | "anyone") {
    this.#tls = tls;
    this.#env = env;
    this.#audience = audience;
  }

  async send({ url, stallMs, signal, onConnected, ...request }: Outgoing): Promise<Download> {
    if (this.#closed || signal?.aborted) throw new InterruptedError();
    const proxy = proxyFor(url, this.#env);
    const dispatcher = await this.#dispatcher(url, proxy);
    let connected = false;
    // undici's own limit covers neither a proxy that never opens its tunnel nor an abort while connecting.
    const attempt = new AbortController();
    const abort = (): void => attempt.abort(signal?.reason);
    const timer = setTimeout(abort, CONNECT_TIMEOUT_MS);
    const release = (): void => signal?.removeEventListener("abort", abort);
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    const watched = watchConnection(dispatcher, () => {
      connected = true;
      clearTimeout(timer);
      onConnected?.();
    });
    try {
      const target = { origin: url.origin, path: url.pathname + url.search };
      const limits = { headersTimeout: stallMs, bodyTimeout: stallMs, signal: attempt.signal };
      const reply = await unlessAborted(watched.request({ ...request, ...target, ...limits }), attempt.signal);
      reply.body.once("close", release).on("error", () => {});
      return { status: reply.statusCode, headers: joinRepeats(reply.headers), body: reply.body };
    } catch (error) {
      release();
      if (signal?.reason instanceof CutOff) throw new NetworkError(signal.reason, connected, proxy);
      if (signal?.aborted) throw new InterruptedError();
      const timedOut = error instanceof InterruptedError;
      throw new NetworkError(timedOut ? new Error("the connection timed out") : error, connected, proxy);
    } finally {
      clearTimeout(timer);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled([...this.#dispatchers.values()].map(async (pending) => (await pending).destroy()));
  }

  #dispatcher(url: URL, proxy: URL | undefined): Promise<Dispatcher> {
    const key = `${url.protocol}${proxy?.href}`;
    const dispatcher = this.#dispatchers.get(key) ?? this.#open(url.protocol === "https:", proxy);
    this.#dispatchers.set(key, dispatcher);
    return dispatcher;
  }

  async #open(secure: boolean, proxy: URL | undefined): Promise<Dispatcher> {
    const { Agent, ProxyAgent } = await import("undici");
    const common = {
      timeout: CONNECT_TIMEOUT_MS,
      autoSelectFamilyAttemptTimeout: ADDRESS_TIMEOUT_MS,
      rejectUnauthorized: this.#tls.verify,
    };
    const connect = { ...common, secureContext: secure ? await this.#context(this.#audience) : undefined };
    if (!proxy) return new Agent({ connect });
    const secureContext = proxy.protocol === "https:" ? await this.#context("anyone") : undefined;
    // Proxies commonly allow tunnels to port 443 only, so plain HTTP is forwarded instead.
    return new ProxyAgent({
      uri: proxy.href,
      proxyTunnel: false,
      requestTls: connect,
      // With this option, undici would speak TLS to a SOCKS proxy.
      ...(proxy.protocol !== "socks5:" && { proxyTls: { ...common, secureContext } }),
    });
  }

  /** Only the configured CA is trusted for the cloud, and only the cloud is sent the client certificate. */
  async #context(audience: "cloud" | "anyone"): Promise<SecureContext> {
    const { ca, client } = this.#tls;
    const trusted = audience === "cloud" && ca ? [] : await machineAuthorities(this.#env);
    // As for other clients, an intermediate CA or the server's own certificate is enough.
    const trust = { ca: [...trusted, ...(ca ? [ca] : [])], allowPartialTrustChain: true };
    return createSecureContext({ ...(audience === "cloud" && client), ...trust });
  }
}

/** Calls back when a request gets its connection, just before its first byte is written. */
function watchConnection(dispatcher: Dispatcher, callback: () => void): Dispatcher {
  return dispatcher.compose((dispatch) => (options, handler) => {
    const start = handler.onRequestStart?.bind(handler);
    handler.onRequestStart = (controller, context): void => {
      callback();
      start?.(controller, context);
    };
    return dispatch(options, handler);
  });
}

function joinRepeats(headers: Dispatcher.ResponseData["headers"]): ReplyHeaders {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, Array.isArray(value) ? value.join(", ") : value]),
  );
}
