import { SERVICES } from "../services.ts";
import type { ApiRequest } from "./messages.ts";
import type { RequestKind } from "./time-limits.ts";

interface TokenSource {
  identity(signal?: AbortSignal): Promise<{ token: string }>;
  reject(token: string): boolean;
}

/** A request whose address is known. A login has neither `tokens` nor `root`. */
export interface Call extends Omit<ApiRequest, "path" | "query" | "region"> {
  url: URL;
  /** Where the service lists its versions. That request needs no token and is cheap. */
  root?: URL;
  tokens?: TokenSource;
}

export function isRead({ method, writes }: Pick<ApiRequest, "method" | "writes">): boolean {
  return !(writes ?? !(method === "GET" || method === "HEAD"));
}

export function isRepeatable(call: Call): boolean {
  return call.repeatable ?? call.method !== "POST";
}

export function kindOf(call: Call): RequestKind {
  if (!call.tokens) return "login";
  if (call.upload) return "upload";
  if (isRead(call)) return "read";
  return isRepeatable(call) ? "write" : "singleWrite";
}

export function requestHeaders(call: Call, token: string | undefined, noCache: boolean): Record<string, string> {
  const headers: Record<string, string> = { accept: "application/json", "user-agent": "stackwright" };
  if (noCache) headers["cache-control"] = "no-cache";
  if (call.body !== undefined) headers["content-type"] = "application/json";
  // Swift keeps the type with the object, and guesses it from the name if none is given.
  if (call.upload && call.service !== "object-store") headers["content-type"] = "application/octet-stream";
  if (call.upload?.length !== undefined) headers["content-length"] = String(call.upload.length);
  if (call.microversion) Object.assign(headers, SERVICES[call.service].microversionHeaders?.(call.microversion));
  for (const [name, value] of Object.entries(call.headers ?? {})) headers[name.toLowerCase()] = value;
  if (token) headers["x-auth-token"] = token;
  return headers;
}
