import { ApiError, CloudError, InterruptedError } from "../errors.ts";
import type { HttpClient } from "../http/client.ts";
import type { ApiReply } from "../http/messages.ts";
import { buildUrl } from "../http/urls.ts";
import { unlessAborted } from "../http/waiting.ts";
import type { Settings } from "../settings/settings.ts";
import { type Identity, parseIdentity } from "./identity.ts";
import { type Login, type LoginRequest, prepareLogin } from "./methods.ts";

const RENEW_BEFORE_MS = 120_000;
const LOGIN_DEADLINE_MS = 120_000;

interface Held {
  identity: Identity;
  /** Both by our own clock. */
  renewAt: number;
  expiresAt: number;
}

/** One token, shared by every request of a connection. */
export class Session {
  readonly #settings: Settings;
  readonly #client: HttpClient;
  readonly #login: Login;
  #held: Held | undefined;
  #pending: Promise<Identity> | undefined;
  #failure: { error: CloudError; until: number } | undefined;

  constructor(settings: Settings, client: HttpClient) {
    this.#settings = settings;
    this.#client = client;
    this.#login = prepareLogin(settings.credentials);
    client.secrets.add(this.#login.secrets);
  }

  async identity(signal?: AbortSignal): Promise<Identity> {
    if (signal?.aborted) throw new InterruptedError();
    if (this.#held && Date.now() < this.#held.renewAt) return this.#held.identity;
    this.#pending ??= this.#renew().finally(() => {
      this.#pending = undefined;
    });
    return unlessAborted(this.#pending, signal);
  }

  /** Drops a token that a service refused, unless it is already replaced. Returns whether another can be had. */
  reject(token: string): boolean {
    if (!this.#settings.allowReauth) return false;
    if (this.#held?.identity.token === token) this.#held = undefined;
    return true;
  }

  async #renew(): Promise<Identity> {
    try {
      if (this.#failure && Date.now() < this.#failure.until) throw this.#failure.error;
      this.#held = await this.#logIn();
    } catch (error) {
      // An early renewal that fails is no reason to stop using a good token.
      if (!this.#held || Date.now() >= this.#held.expiresAt) throw error;
    }
    return this.#held.identity;
  }

  async #logIn(): Promise<Held> {
    try {
      const reply = await this.#login.run((request) => this.#send(request));
      const identity = parseIdentity(reply.headers["x-subject-token"], reply.body);
      this.#client.secrets.add([identity.token]);
      // Keystone's clock may differ from ours.
      const lifetime = identity.expiresAt - (Date.parse(reply.headers.date ?? "") || Date.now());
      const expiresAt = Date.now() + lifetime;
      const renews = this.#login.renewable && this.#settings.allowReauth;
      return { identity, expiresAt, renewAt: renews ? expiresAt - Math.min(RENEW_BEFORE_MS, lifetime / 2) : Infinity };
    } catch (cause) {
      if (!(cause instanceof CloudError) || cause instanceof InterruptedError) throw cause;
      const { authUrl, ignored } = this.#settings.credentials;
      const used = [`URL from ${authUrl.source}`, ...this.#login.parts].map((part) => `  ${part}`);
      // Never an ApiError: a caller would take Keystone's 404 for that of its own object.
      const error = new CloudError(
        [`Login to ${authUrl.value} failed. ${cause.message}`, ...used, ...ignored].join("\n"),
      );
      // Repeating a wrong password for every resource would lock the account.
      const refused = cause instanceof ApiError && cause.status === 401 && cause.fromService;
      this.#failure = { error, until: refused ? Infinity : Date.now() + this.#client.longestPauseMs };
      throw error;
    }
  }

  #send({ path, ...request }: LoginRequest): Promise<ApiReply> {
    return this.#client.send({
      ...request,
      service: "identity",
      url: buildUrl(this.#settings.credentials.authUrl.value, path),
      repeatable: true,
      deadline: Date.now() + LOGIN_DEADLINE_MS,
    });
  }
}
