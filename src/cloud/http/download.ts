import { unescape as percentDecode } from "node:querystring";
import { CloudError } from "../errors.ts";
import type { Download, DownloadOptions, Log } from "./messages.ts";
import { judgeStatus, Retries, type RetrySettings } from "./retries.ts";
import { NetworkError, type Transport } from "./transport.ts";
import { redirectTarget, withoutCredentials } from "./urls.ts";
import { pause } from "./waiting.ts";

const MAX_REDIRECTS = 10;
const STALL_MS = 120_000;
const DEADLINE_MS = 120_000;
/** The only headers that follow a redirect to another origin: any other may be a credential. */
const HARMLESS_HEADER = /^(accept|range|if-.*)$/i;

interface Downloader extends RetrySettings {
  transport: Transport;
  log: Log;
}

async function get(url: URL, { signal, headers }: DownloadOptions, downloader: Downloader): Promise<Download> {
  const shown = withoutCredentials(url);
  const sent: Record<string, string> = { "user-agent": "stackwright" };
  if (url.username || url.password) {
    sent.authorization = `Basic ${Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString("base64")}`;
  }
  for (const [name, value] of Object.entries(headers ?? {})) sent[name.toLowerCase()] = value;
  const retries = new Retries(downloader, Date.now() + DEADLINE_MS);
  for (;;) {
    let delay: number | undefined;
    try {
      const reply = await downloader.transport.send({ method: "GET", url, headers: sent, stallMs: STALL_MS, signal });
      downloader.log("debug", `GET ${shown} ${reply.status}`);
      delay = judgeStatus(reply.status, true).failureKind && retries.next("serverError", reply.headers["retry-after"]);
      if (delay === undefined) return reply;
      reply.body.destroy();
    } catch (error) {
      if (!(error instanceof NetworkError)) throw error;
      delay = error.lasting ? undefined : retries.next("unreachable");
      if (delay === undefined) throw new CloudError(`Cannot download ${shown}: ${error.message}.`);
    }
    await pause(delay, signal);
  }
}

/** Fetches a user's URL. The final reply is returned whatever its status. */
export async function download(address: string, options: DownloadOptions, downloader: Downloader): Promise<Download> {
  let url = URL.canParse(address) ? new URL(address) : undefined;
  let headers = options.headers ?? {};
  for (let hops = 0; ; hops++) {
    if (!url || !/^https?:$/.test(url.protocol))
      throw new CloudError("Only https:// and http:// URLs can be downloaded.");
    const reply = await get(url, { ...options, headers }, downloader);
    const target = redirectTarget(reply.status, reply.headers.location, url);
    if (!target) return reply;
    reply.body.destroy();
    if (hops === MAX_REDIRECTS) throw new CloudError(`Cannot download ${withoutCredentials(url)}: too many redirects.`);
    if (target.origin !== url.origin) {
      headers = Object.fromEntries(Object.entries(headers).filter(([name]) => HARMLESS_HEADER.test(name)));
    } else if (!target.username) {
      Object.assign(target, { username: url.username, password: url.password });
    }
    url = target;
  }
}
