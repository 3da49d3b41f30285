import { type Endpoint, findEndpoint, noEndpoint } from "./auth/catalog.ts";
import type { Identity } from "./auth/identity.ts";
import { Session } from "./auth/session.ts";
import { isRead } from "./http/calls.ts";
import { HttpClient } from "./http/client.ts";
import { download } from "./http/download.ts";
import type { ApiReply, ApiRequest, Download, DownloadOptions, Log } from "./http/messages.ts";
import type { RetrySettings } from "./http/retries.ts";
import { Transport } from "./http/transport.ts";
import { buildUrl } from "./http/urls.ts";
import { DEFAULT_BACKOFF_MS, scaled } from "./http/waiting.ts";
import type { Service } from "./services.ts";
import type { ProviderArguments } from "./settings/arguments.ts";
import { resolveSettings, type Settings } from "./settings/settings.ts";

export type { Identity } from "./auth/identity.ts";
export type { ApiReply, ApiRequest, Log, Query } from "./http/messages.ts";

export interface ConnectionOptions {
  env?: NodeJS.ProcessEnv | undefined;
  cwd?: string | undefined;
  log?: Log | undefined;
  /** The first pause before a retry. Later ones, and those between polls, scale with it. */
  backoffMs?: number | undefined;
  /** How long a service may stay silent before the request counts as stalled. */
  stallMs?: number | undefined;
  /**
   * How long a service may be silent before it is probed. The waits for an unreachable service and after an interrupt
   * scale with it.
   */
  quietMs?: number | undefined;
  /** How long a login is retried after transient failures. */
  loginMs?: number | undefined;
  /** Awaited before each attempt of a write. It holds the write back, or refuses it by rejecting. */
  beforeWrite?: ((signal: AbortSignal) => Promise<void>) | undefined;
}

export const isWrite = (request: Pick<ApiRequest, "method" | "writes">): boolean => !isRead(request);

/** An authenticated connection to one cloud. */
export class Connection {
  readonly region: string | undefined;
  readonly env: NodeJS.ProcessEnv;
  readonly log: Log;
  readonly backoffMs: number;
  readonly #settings: Settings;
  readonly #retries: RetrySettings;
  readonly #client: HttpClient;
  readonly #session: Session;
  readonly #downloads: Transport;
  readonly #closing = new AbortController();
  #hasWritten = false;

  /** Reads and checks the settings. It waits for a login only if `delayed_auth` is false. */
  static async open(args: ProviderArguments, options: ConnectionOptions = {}): Promise<Connection> {
    const { env = process.env, cwd = process.cwd(), log = (): void => {} } = options;
    const settings = await resolveSettings(args, { env, cwd }, log);
    const connection = new Connection(settings, env, log, options);
    try {
      if (!settings.delayedAuth) await connection.identity();
      // The first request that needs the token reports a failure.
      else if (connection.#session.isUrgent) connection.identity().catch(() => {});
    } catch (error) {
      await connection.close();
      throw error;
    }
    return connection;
  }

  private constructor(settings: Settings, env: NodeJS.ProcessEnv, log: Log, options: ConnectionOptions) {
    const { tls, maxRetries, noCacheHeader } = settings;
    const { backoffMs = DEFAULT_BACKOFF_MS, stallMs, quietMs = 10_000, loginMs = 120_000 } = options;
    this.region = settings.region;
    this.env = env;
    this.log = log;
    this.backoffMs = backoffMs;
    this.#settings = settings;
    this.#retries = { backoffMs, maxRetries };
    this.#client = new HttpClient(new Transport(tls, env, "cloud"), {
      ...this.#retries,
      log,
      noCacheHeader,
      stallMs,
      quietMs,
      beforeWrite: options.beforeWrite,
    });
    this.#downloads = new Transport(tls, env, "anyone");
    const loginTransport = {
      ...this.#retries,
      transport: this.#downloads,
      log,
      stallMs,
      closing: this.#closing.signal,
    };
    this.#session = new Session(settings, this.#client, loginTransport, loginMs);
  }

  /** Each setting in force with its source, and a sentence for each ignored setting. Neither holds a secret. */
  describe(): { used: string[]; ignored: readonly string[] } {
    const { credentials, origins } = this.#settings;
    const { authUrl, ignored } = credentials;
    return { used: [`URL ${authUrl.value} from ${authUrl.source}`, ...this.#session.parts, ...origins], ignored };
  }

  /** Where the login goes, for messages. */
  get authHost(): string {
    return new URL(this.#settings.credentials.authUrl.value).host;
  }

  /** Every region of the catalog. */
  async regions(): Promise<string[]> {
    const endpoints = (await this.identity()).catalog.flatMap((entry) => entry.endpoints);
    return [...new Set(endpoints.flatMap(({ region, regionId }) => regionId ?? region ?? []))];
  }

  /** Aborted when a connection first fails. It ends a wait that is not worth the retries. */
  get unreachable(): AbortSignal {
    return this.#client.unreachable.signal;
  }

  get hasWritten(): boolean {
    return this.#hasWritten;
  }

  /** Throws `ApiError` for a final refusal, and `OutcomeUnknownError` if a request that is not repeatable got lost. */
  async request({ path, query, region, ...request }: ApiRequest): Promise<ApiReply> {
    this.#hasWritten ||= isWrite(request) && !request.isLock;
    const { root, base } = await this.#locate(request.service, region, request.signal);
    const url = buildUrl(request.unversioned ? root : base, path, query);
    const { actsFor } = request;
    if (actsFor && actsFor !== (await this.identity(request.signal)).projectId) {
      request.headers = { ...request.headers, "x-auth-sudo-project-id": actsFor };
    }
    const login = request.anonymous ? {} : { root: buildUrl(root, []), tokens: this.#session };
    return this.#client.send({ ...request, url, ...login });
  }

  identity(signal?: AbortSignal): Promise<Identity> {
    return this.#session.identity(signal);
  }

  /** The service's versioned base, without a final slash. */
  async endpoint(service: Service, region?: string): Promise<string> {
    return (await this.#locate(service, region)).base;
  }

  async offers(service: Service, region?: string): Promise<boolean> {
    return findEndpoint(service, region || this.region, await this.identity(), this.#settings) !== undefined;
  }

  /** Fetches a user's URL through the same proxies, without the token. The caller checks the status. */
  download(url: string, options: DownloadOptions = {}): Promise<Download> {
    return download(url, options, { ...this.#retries, transport: this.#downloads, log: this.log });
  }

  /** Ends whatever is still in flight. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#client.close(), this.#downloads.close()]);
  }

  async #locate(service: Service, asked: string | undefined, signal?: AbortSignal): Promise<Endpoint> {
    const region = asked || this.region;
    const identity = await this.identity(signal);
    const endpoint = findEndpoint(service, region, identity, this.#settings);
    if (!endpoint) throw noEndpoint(service, region, identity, this.#settings.route(service));
    return endpoint;
  }

  /** Scales a duration by the ratio of this connection's back-off to the default one. */
  scaled(ms: number): number {
    return scaled(ms, this.backoffMs);
  }
}
