import type { WholeReply } from "./replies.ts";
import { redirectTarget } from "./urls.ts";

const MAX_REDIRECTS = 5;

/** Follows redirects that keep the origin, since the request holds credentials, and that keep its method. */
export async function withinOrigin(
  { url: first, method }: { url: URL; method: string },
  send: (url: URL) => Promise<WholeReply>,
): Promise<WholeReply> {
  for (let url = first, hops = 0; ; hops++) {
    const reply = await send(url);
    const target = redirectTarget(reply.status, reply.headers.location, url);
    const keepsMethod = method === "GET" || method === "HEAD" || reply.status >= 307;
    if (target?.origin !== url.origin || !keepsMethod || hops === MAX_REDIRECTS) return reply;
    url = target;
  }
}
