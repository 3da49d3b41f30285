import { ApiError, unauthorized } from "../core/errors.ts";
import { dig, isObject } from "../core/json.ts";
import { DOMAIN, type Named, PASSWORD, PROJECTS, rolesOn, type Scope, USERS } from "./directory.ts";
import { forbidden, invalid, missing } from "./errors.ts";
import type { Identity, Token } from "./identity.ts";

const LIFETIME_MS = 3_600_000;

type Proof = Pick<Token, "user" | "methods"> & Partial<Pick<Token, "credential" | "expires">>;

function expecting(attribute: string, target: string): ApiError {
  return invalid(
    `Expecting to find ${attribute} in ${target}. The server could not comply with the request since it is either malformed or otherwise incorrect. The client is assumed to be in error.`,
  );
}

/** Finds an entry by id, or by name: inside a domain, unless it is a domain itself. */
function resolve(kind: "user" | "project" | "domain", entries: Named[], reference: unknown): Named {
  const id = dig(reference, "id");
  const name = dig(reference, "name");
  if (!id && !name) throw expecting("id or name", kind);
  if (kind !== "domain" && (kind === "user" ? name : !id)) {
    if (!dig(reference, "domain")) throw expecting("domain", kind);
    resolve("domain", [DOMAIN], dig(reference, "domain"));
  }
  const found = entries.find((entry) =>
    id ? entry.id === id : entry.name.toLowerCase() === String(name).toLowerCase(),
  );
  if (!found) throw unauthorized();
  return found;
}

function byPassword(given: unknown): Proof {
  const user = resolve("user", USERS, dig(given, "user"));
  if (dig(given, "user", "password") !== PASSWORD) throw unauthorized();
  return { user, methods: ["password"] };
}

function byToken(identity: Identity, given: unknown): Proof {
  const token = identity.token(String(dig(given, "id")));
  if (!token) throw new ApiError(404, "TokenNotFound", "Failed to validate token");
  return { ...token, methods: [...new Set(["token", ...token.methods])] };
}

function byCredential(identity: Identity, given: unknown): Proof {
  const id = dig(given, "id");
  const name = dig(given, "name");
  if (!id && !name) throw expecting("id or name", "application credential");
  if (!id && !dig(given, "user")) throw expecting("user", "application credential");
  const user = id ? undefined : resolve("user", USERS, dig(given, "user"));
  const credential = id
    ? identity.credentials.get(String(id))
    : [...identity.credentials.values()].find((one) => one.user === user && one.name === name);
  if (!credential) throw id ? missing("Application Credential", id) : unauthorized();
  const { secret, expires } = credential;
  if (secret !== dig(given, "secret") || (expires && expires <= new Date())) throw unauthorized();
  return { user: credential.user, methods: ["application_credential"], credential };
}

function prove(identity: Identity, given: unknown): Proof {
  const methods = dig(given, "methods");
  if (!Array.isArray(methods)) throw invalid("Invalid input for field identity: 'methods' is a required property");
  const method = String(methods[0]);
  const details = dig(given, method);
  if (!isObject(details)) throw expecting(method, "identity");
  if (method === "password") return byPassword(details);
  if (method === "token") return byToken(identity, details);
  if (method === "application_credential") return byCredential(identity, details);
  throw unauthorized("Attempted to authenticate with an unsupported method.");
}

function resolveScope(given: unknown): Scope | undefined {
  if (!isObject(given) || "unscoped" in given) return undefined;
  if (["project", "domain", "system"].filter((kind) => kind in given).length !== 1) {
    throw expecting("system, project, domain, OS-TRUST:trust or unscoped", "scope");
  }
  if ("project" in given) return { project: resolve("project", PROJECTS, given.project) };
  if ("domain" in given) return { domain: resolve("domain", [DOMAIN], given.domain) };
  return { system: { all: true } };
}

/** Checks the body of a login, and returns a token for it. */
export function login(identity: Identity, body: unknown): Token {
  const { user, methods, credential, expires } = prove(identity, dig(body, "auth", "identity"));
  const asked = resolveScope(dig(body, "auth", "scope"));
  if (credential && methods.includes("token")) {
    throw forbidden("Using a delegated token to create another token is not allowed");
  }
  if (credential && asked) {
    throw unauthorized(
      "Error authenticating with application credential: Application credentials cannot request a scope.",
    );
  }
  const scope = credential ? { project: credential.project } : asked;
  const roles = credential?.roles ?? (scope ? rolesOn(user, scope) : []);
  if (scope && roles.length === 0) throw unauthorized();
  const issued = new Date();
  const end = Math.min(issued.getTime() + LIFETIME_MS, (expires ?? credential?.expires)?.getTime() ?? Infinity);
  return { user, methods, scope, roles, credential, issued, expires: new Date(end) };
}
