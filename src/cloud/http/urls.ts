import { CloudError } from "../errors.ts";
import type { Query } from "./messages.ts";
import { isSecretName } from "./secrets.ts";

function encode(text: string): string {
  try {
    return encodeURIComponent(text);
  } catch {
    throw new CloudError(`${JSON.stringify(text)} is not valid Unicode text.`);
  }
}

export function buildUrl(base: string, path: readonly string[], query: Query = {}): URL {
  // These would address the parent instead: a DELETE of one object must never reach its collection.
  const bad = path.find((segment) => /^\.{0,2}$/.test(segment));
  if (bad !== undefined) throw new CloudError(`"${bad}" is not a valid id or name in /${path.join("/")}.`);
  const url = new URL(`${base}/${path.map(encode).join("/")}`);
  url.search = Object.entries(query)
    .flatMap(([key, value]) => [value ?? []].flat().map((item) => `${encode(key)}=${encode(String(item))}`))
    .join("&");
  return url;
}

/** An API URL for logs and errors. */
export function shownUrl(url: URL): string {
  const search = url.search.replace(/([^?&=]+)=[^&]*/g, (pair, key: string) =>
    isSecretName(key) ? `${key}=***` : pair,
  );
  return withoutCredentials(url) + search;
}

/** Somebody else's URL for logs and errors: its user part and any of its query may be a credential. */
export function withoutCredentials(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname}`;
}

export function redirectTarget(status: number, location: string | undefined, from: URL): URL | undefined {
  const redirects = [301, 302, 303, 307, 308].includes(status);
  return redirects && location && URL.canParse(location, from.href) ? new URL(location, from) : undefined;
}
