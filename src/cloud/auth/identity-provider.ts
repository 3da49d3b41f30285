import * as v from "valibot";
import { CloudError } from "../errors.ts";
import type { Log } from "../http/messages.ts";
import { withinOrigin } from "../http/redirects.ts";
import { OversizedReplyError, readWhole, statusText, type WholeReply } from "../http/replies.ts";
import { type FailureKind, judgeStatus, Retries, type RetrySettings } from "../http/retries.ts";
import type { Secrets } from "../http/secrets.ts";
import { AttemptAborter, timeLimits } from "../http/time-limits.ts";
import { NetworkError, type Outgoing, type Transport } from "../http/transport.ts";
import { redirectTarget, withoutCredentials } from "../http/urls.ts";
import { pause } from "../http/waiting.ts";
import { parseJson } from "../json.ts";

export interface LoginTransport extends RetrySettings {
  /** A transport that presents no client certificate. */
  transport: Transport;
  log: Log;
  stallMs: number | undefined;
  closing: AbortSignal;
}

/** The identity provider said no to the credentials, so asking again could only lock the account. */
export class RefusedError extends CloudError {}

type Request = Pick<Outgoing, "method" | "url" | "headers" | "body">;

const oauthError = v.object({ error: v.string(), error_description: v.nullish(v.string()) });
const jsonOf = ({ bytes }: WholeReply): unknown => parseJson(new TextDecoder().decode(bytes));

/** The requests of one login to an OpenID Connect provider, which is no part of the cloud and never gets its token. */
export class IdentityProvider {
  readonly secrets: Secrets;
  readonly #loginTransport: LoginTransport;
  readonly #deadline: number;
  #heard = false;

  constructor(loginTransport: LoginTransport, secrets: Secrets, deadline: number) {
    this.secrets = secrets;
    this.#loginTransport = loginTransport;
    this.#deadline = deadline;
  }

  get(url: URL): Promise<Record<string, unknown>> {
    return this.#send({ method: "GET", url, headers: {} });
  }

  post(url: URL, form: Record<string, string>, headers: Record<string, string>): Promise<Record<string, unknown>> {
    const type = { "content-type": "application/x-www-form-urlencoded" };
    return this.#send({ method: "POST", url, headers: { ...headers, ...type }, body: `${new URLSearchParams(form)}` });
  }

  async #send(request: Request): Promise<Record<string, unknown>> {
    const retries = new Retries(this.#loginTransport, this.#deadline);
    const failure = (reason: string): string => {
      const tries = retries.failures > 1 ? ` (${retries.failures} tries)` : "";
      const asked = `${request.method} ${withoutCredentials(request.url)}`;
      return `At the identity provider, ${asked}: ${reason.replace(/\.$/, "")}${tries}.`;
    };
    const retry = async (failureKind: FailureKind | undefined, reason: string, retryAfter?: string): Promise<void> => {
      const delay = failureKind && retries.next(failureKind, retryAfter);
      if (delay === undefined) throw new CloudError(failure(reason));
      await pause(delay, this.#loginTransport.closing);
    };
    for (;;) {
      let reply: WholeReply;
      try {
        reply = await withinOrigin(request, (url) => this.#once({ ...request, url }, retries.failures));
      } catch (error) {
        if (error instanceof OversizedReplyError) throw new CloudError(failure(error.message));
        if (!(error instanceof NetworkError)) throw error;
        const reason = `${error.connected ? "no reply" : "cannot connect"}: ${this.secrets.scrub(error.message)}`;
        await retry(error.lasting ? undefined : this.#heard ? "passing" : "unreachable", reason);
        continue;
      }
      const { status, headers } = reply;
      const body = jsonOf(reply);
      if (status === 200 && v.is(v.record(v.string(), v.unknown()), body) && !("error" in body)) return body;
      const reason = this.#explain(reply, body, request.url);
      if (request.method === "POST" && [400, 401, 403].includes(status)) throw new RefusedError(failure(reason));
      const unreadable = status === 200 && body === undefined;
      await retry(unreadable ? "strange" : judgeStatus(status, true).failureKind, reason, headers["retry-after"]);
    }
  }

  /** Only OAuth's own error fields are quoted: any other body may hold a token that we do not know yet. */
  #explain({ status, headers }: WholeReply, body: unknown, url: URL): string {
    const target = redirectTarget(status, headers.location, url);
    if (target) {
      const shown = this.secrets.scrub(withoutCredentials(target));
      return `${statusText(status)}: a redirect to ${shown} was not followed. If that is the right address, configure it`;
    }
    if (!v.is(oauthError, body)) {
      return `${statusText(status)} with a body that is not OAuth's JSON (${headers["content-type"] ?? "no content type"})`;
    }
    const said = this.secrets.scrub([body.error, body.error_description].filter(Boolean).join(": "));
    return `${statusText(status)}: ${said.replace(/\s+/g, " ").slice(0, 1000)}`;
  }

  async #once(request: Request, failures: number): Promise<WholeReply> {
    const { transport, log, closing } = this.#loginTransport;
    const { stallMs, totalMs } = timeLimits(
      "login",
      this.#deadline - Date.now(),
      failures,
      this.#loginTransport.stallMs,
    );
    const headers = { accept: "application/json", "user-agent": "stackwright", ...request.headers };
    const aborter = new AttemptAborter();
    aborter.after(totalMs, "the time for a login has passed");
    aborter.onInterrupt(closing, 0);
    const started = performance.now();
    let result = "failed";
    try {
      const download = await transport.send({ ...request, headers, stallMs, signal: aborter.signal });
      this.#heard = true;
      const reply = await readWhole(download, request.method);
      result = String(reply.status);
      return reply;
    } finally {
      aborter.close();
      const took = Math.round(performance.now() - started);
      log("debug", `${request.method} ${withoutCredentials(request.url)} ${result} ${took} ms`);
    }
  }
}
