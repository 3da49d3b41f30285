import { ApiError, unauthorized } from "../core/errors.ts";
import { dig, isObject } from "../core/json.ts";
import { forbidden, invalid, missing } from "./errors.ts";
import type { Identity, Scope, Token } from "./identity.ts";
import { type Directory, type Entry, passwordHash, SYSTEM } from "./state.ts";

const LIFETIME_MS = 3_600_000;

type Proof = Pick<Token, "user" | "methods"> & Partial<Pick<Token, "credential" | "expires">>;

function expecting(attribute: string, target: string): ApiError {
  return invalid(
    `Expecting to find ${attribute} in ${target}. The server could not comply with the request since it is either malformed or otherwise incorrect. The client is assumed to be in error.`,
  );
}

/** Finds an entry by id, or by name: inside a domain, unless it is a domain itself. */
function resolve(db: Directory, kind: "user" | "project" | "domain", reference: unknown): Entry {
  const id = dig(reference, "id");
  const name = dig(reference, "name");
  if (!id && !name) throw expecting("id or name", kind);
  let domainId: string | null = null;
  if (kind !== "domain" && (kind === "user" ? name : !id)) {
    if (!dig(reference, "domain")) throw expecting("domain", kind);
    domainId = resolve(db, "domain", dig(reference, "domain")).id;
  }
  const found = id ? db.get(kind, id) : db.named(kind === "user" ? kind : "project", String(name), domainId);
  if (!found) throw unauthorized();
  return found;
}

function byPassword(db: Directory, given: unknown): Proof {
  const user = resolve(db, "user", dig(given, "user"));
  if (passwordHash(String(dig(given, "user", "password"))) !== user.password) throw unauthorized();
  return { user, methods: ["password"] };
}

function byToken(identity: Identity, given: unknown): Proof {
  const token = identity.token(String(dig(given, "id")));
  if (!token) throw new ApiError(404, "TokenNotFound", "Failed to validate token");
  return { ...token, methods: [...new Set(["token", ...token.methods])] };
}

function byCredential(db: Directory, given: unknown): Proof {
  const id = dig(given, "id");
  const name = dig(given, "name");
  if (!id && !name) throw expecting("id or name", "application credential");
  if (!id && !dig(given, "user")) throw expecting("user", "application credential");
  const user = id ? undefined : resolve(db, "user", dig(given, "user"));
  const credential = user
    ? db.credentials.by("refers", user.id).find((one) => one.name === name)
    : db.credentials.get(String(id));
  if (!credential) throw id ? missing("Application Credential", id) : unauthorized();
  if (credential.secret !== dig(given, "secret")) throw unauthorized();
  return {
    user: db.find("user", credential.user_id),
    methods: ["application_credential"],
    credential,
    ...(credential.expires && { expires: new Date(credential.expires) }),
  };
}

function prove(identity: Identity, given: unknown): Proof {
  const methods = dig(given, "methods");
  if (!Array.isArray(methods)) throw invalid("Invalid input for field identity: 'methods' is a required property");
  const method = String(methods[0]);
  const details = dig(given, method);
  if (!isObject(details)) throw expecting(method, "identity");
  if (method === "password") return byPassword(identity.directory, details);
  if (method === "token") return byToken(identity, details);
  if (method === "application_credential") return byCredential(identity.directory, details);
  throw unauthorized("Attempted to authenticate with an unsupported method.");
}

function resolveScope(db: Directory, given: unknown): Scope | undefined {
  if (!isObject(given) || "unscoped" in given) return undefined;
  if (["project", "domain", "system"].filter((kind) => kind in given).length !== 1) {
    throw expecting("system, project, domain, OS-TRUST:trust or unscoped", "scope");
  }
  if ("project" in given) return { target: "project", id: resolve(db, "project", given.project).id };
  if ("domain" in given) return { target: "domain", id: resolve(db, "domain", given.domain).id };
  return { target: "system", id: SYSTEM };
}

/** Checks the body of a login, and returns a token for it. */
export function login(identity: Identity, body: unknown): Token {
  const { user, methods, credential, expires } = prove(identity, dig(body, "auth", "identity"));
  const asked = resolveScope(identity.directory, dig(body, "auth", "scope"));
  if (credential && methods.includes("token")) {
    throw forbidden("Using a delegated token to create another token is not allowed");
  }
  if (credential && asked) {
    throw unauthorized(
      "Error authenticating with application credential: Application credentials cannot request a scope.",
    );
  }
  const issued = new Date();
  const end = new Date(Math.min(issued.getTime() + LIFETIME_MS, expires?.getTime() ?? Infinity));
  const within = (scope: Scope | undefined): Token | undefined =>
    identity.honour({ user, methods, scope, credential, issued, expires: end });
  const inProject = (id: unknown): Token | undefined => within({ target: "project", id: String(id) });
  // With no scope at all, a login gets the user's default project if it can.
  const byDefault = dig(body, "auth", "scope") === undefined ? inProject(user.default_project_id) : undefined;
  const token = credential ? inProject(credential.project_id) : (byDefault ?? within(asked));
  if (!token) throw unauthorized();
  return token;
}
