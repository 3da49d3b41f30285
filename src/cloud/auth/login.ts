import { CloudError } from "../errors.ts";
import type { ApiReply } from "../http/messages.ts";
import type { Credentials, Reference, Scope } from "../settings/credentials.ts";
import { first, type Setting } from "../settings/layer.ts";
import type { IdentityProvider } from "./identity-provider.ts";

/** A request to Keystone, below its v3 base. */
export interface LoginRequest {
  method: "GET" | "POST";
  path: readonly string[];
  headers?: Record<string, string>;
  body?: unknown;
}

/** A way to log in, with its settings checked. */
export interface Login {
  /** Who logs in to what, and where each part came from. It holds no secret. */
  parts: readonly string[];
  secrets: readonly string[];
  /** Logging in again gives a token that lives longer. */
  renewable: boolean;
  /** The credential expires soon, so the login happens at once and its token is kept as long as possible. */
  perishable?: boolean;
  /** What to do about a refusal, where the reply does not say. */
  advice?: string | undefined;
  /** Ends with Keystone's reply that describes the token. */
  run(send: (request: LoginRequest) => Promise<ApiReply>, identityProvider: IdentityProvider): Promise<ApiReply>;
}

export const TOKENS = ["auth", "tokens"];

export function describe(what: string, { by, value, source, domain }: Reference): string[] {
  const named = `${what} ${by === "id" ? "id " : ""}"${value}" from ${source}`;
  return domain ? [named, ...describe(`${what} domain`, domain)] : [named];
}

export function describeScope(scope: Scope | undefined): string[] {
  if (!scope) return ["no project"];
  return scope.kind === "system" ? [`system scope from ${scope.source}`] : describe(scope.kind, scope.target);
}

export function toJson({ by, value, domain }: Reference): Record<string, unknown> {
  return { [by]: value, domain: domain && toJson(domain) };
}

function scopeJson(scope: Scope): Record<string, unknown> {
  if (scope.kind === "system") return { system: { all: true } };
  return { [scope.kind === "trust" ? "OS-TRUST:trust" : scope.kind]: toJson(scope.target) };
}

/** `proofs` are by Keystone's name for each method. */
export function tokenRequest(proofs: Record<string, unknown>, scope: Scope | undefined): LoginRequest {
  const auth = { identity: { methods: Object.keys(proofs), ...proofs }, scope: scope && scopeJson(scope) };
  return { method: "POST", path: TOKENS, body: { auth } };
}

export function missing(what: string, { authUrl, ignored }: Credentials): never {
  throw new CloudError([`Cannot log in to ${authUrl.value} without ${what}.`, ...ignored].join(" "));
}

export function required(key: string, credentials: Credentials): Setting {
  const isArgument = /^(password|token|application_credential_secret)$/.test(key);
  const places = `${key} in ${isArgument ? "the provider block or " : ""}clouds.yaml, or OS_${key.toUpperCase()}`;
  return first(credentials.layers, key) ?? missing(places, credentials);
}

export function requiredUser(credentials: Credentials): Reference {
  const places = "user_name or user_id in the provider block, username in clouds.yaml, or OS_USERNAME";
  return credentials.user ?? missing(`a user: ${places}`, credentials);
}
