import { ApiError, CloudError, InterruptedError } from "../errors.ts";
import type { HttpClient } from "../http/client.ts";
import type { ApiReply } from "../http/messages.ts";
import { buildUrl } from "../http/urls.ts";
import { pause, scaled, unlessAborted } from "../http/waiting.ts";
import type { Reference } from "../settings/credentials.ts";
import type { Settings } from "../settings/settings.ts";
import { isReceipt } from "./factors.ts";
import { type Identity, parseIdentity } from "./identity.ts";
import { IdentityProvider, type LoginTransport, RefusedError } from "./identity-provider.ts";
import type { Login, LoginRequest } from "./login.ts";
import { prepareLogin } from "./methods.ts";

const RENEW_BEFORE_MS = 120_000;
/** Keystone revokes a user's tokens to the end of the second, also those yet to be issued. */
const REVOCATION_MS = 1100;
const ADD_A_METHOD =
  "Put a passcode in OS_PASSCODE beside the password, or set auth_type to v3multifactor and list the auth_methods.";
const SPENT = "The token has expired, and its passcode cannot be used again. Run the command again with a new one.";

interface Held {
  identity: Identity;
  /** Both times are by our own clock. */
  renewAt: number;
  expiresAt: number;
}

function refuseOtherProject(exported: Reference | undefined, { projectId, projectName }: Identity): void {
  const actual = exported?.by === "id" ? projectId : projectName;
  if (!exported || exported.value.toLowerCase() === actual?.toLowerCase()) return;
  const entry = projectId ? `the project "${projectName}" (${projectId})` : "no project";
  throw new CloudError(
    `${exported.source} is "${exported.value}", but the entry that OS_CLOUD names is for ${entry}. ` +
      `Unset ${exported.source}, or choose the project with tenant_name or tenant_id in the provider block.`,
  );
}

/** One token, shared by every request of a connection. */
export class Session {
  readonly #settings: Settings;
  readonly #client: HttpClient;
  readonly #loginTransport: LoginTransport;
  readonly #loginMs: number;
  readonly #login: Login;
  #held: Held | undefined;
  #pending: Promise<Identity> | undefined;
  #wasRefused = false;
  #failure: { error: CloudError; until: number } | undefined;

  constructor(settings: Settings, client: HttpClient, loginTransport: LoginTransport, loginMs: number) {
    this.#loginTransport = loginTransport;
    this.#loginMs = loginMs;
    this.#settings = settings;
    this.#client = client;
    this.#login = prepareLogin(settings.credentials);
    client.secrets.add(this.#login.secrets);
  }

  /** Who logs in to what, and where each part came from. It holds no secret. */
  get parts(): readonly string[] {
    return this.#login.parts;
  }

  /** Whether to log in at once, since the credential may expire before a request needs the token. */
  get isUrgent(): boolean {
    return this.#login.perishable === true;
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
    if (this.#held?.identity.token !== token) return true;
    this.#wasRefused = true;
    // It may be impossible to log in again, so one service's refusal must not drop the token that the others use.
    if (this.#login.perishable) this.#held.renewAt = 0;
    else this.#held = undefined;
    return true;
  }

  async #renew(): Promise<Identity> {
    try {
      if (this.#failure && Date.now() < this.#failure.until) throw this.#failure.error;
      if (this.#wasRefused)
        await pause(scaled(REVOCATION_MS, this.#loginTransport.backoffMs), this.#loginTransport.closing);
      this.#wasRefused = false;
      this.#held = await this.#logIn();
    } catch (error) {
      // An early renewal that fails is no reason to stop using a good token.
      if (!this.#held || Date.now() >= this.#held.expiresAt) throw error;
    }
    return this.#held.identity;
  }

  async #logIn(): Promise<Held> {
    const { perishable, renewable } = this.#login;
    if (perishable && !renewable && this.#held) throw new CloudError(SPENT);
    const deadline = Date.now() + this.#loginMs;
    try {
      const identityProvider = new IdentityProvider(this.#loginTransport, this.#client.secrets, deadline);
      const reply = await this.#login.run((request) => this.#send(request, deadline), identityProvider);
      const identity = parseIdentity(reply.headers["x-subject-token"], reply.body);
      this.#client.secrets.add([identity.token]);
      refuseOtherProject(this.#settings.credentials.exportedProject, identity);
      // Keystone's clock may differ from ours.
      const lifetime = identity.expiresAt - (Date.parse(reply.headers.date ?? "") || Date.now());
      const expiresAt = Date.now() + lifetime;
      const renews = renewable && this.#settings.allowReauth;
      return { identity, expiresAt, renewAt: renews ? expiresAt - Math.min(RENEW_BEFORE_MS, lifetime / 2) : Infinity };
    } catch (cause) {
      if (!(cause instanceof CloudError) || cause instanceof InterruptedError) throw cause;
      const { authUrl, ignored } = this.#settings.credentials;
      const used = [`URL from ${authUrl.source}`, ...this.#login.parts].map((part) => `  ${part}`);
      // Repeating a wrong password for every resource would lock the account.
      const refused =
        cause instanceof RefusedError || (cause instanceof ApiError && cause.status === 401 && cause.fromService);
      const isTurnedOff = /unsupported method/.test(cause.message);
      const advice = isReceipt(cause) ? ADD_A_METHOD : (refused && !isTurnedOff && this.#login.advice) || [];
      // Never an ApiError: a caller would take Keystone's 404 for that of its own object.
      const error = new CloudError(
        [`Login to ${authUrl.value} failed. ${cause.message}`, used, ignored, advice].flat().join("\n"),
      );
      this.#failure = { error, until: refused ? Infinity : Date.now() + this.#client.longestPauseMs };
      throw error;
    }
  }

  #send({ path, ...request }: LoginRequest, deadline: number): Promise<ApiReply> {
    return this.#client.send({
      ...request,
      service: "identity",
      url: buildUrl(this.#settings.credentials.authUrl.value, path),
      repeatable: true,
      deadline,
    });
  }
}
