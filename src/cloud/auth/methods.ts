import { CloudError } from "../errors.ts";
import type { ApiReply } from "../http/messages.ts";
import { type Credentials, type Reference, reference, refuseIdentityV2, type Scope } from "../settings/credentials.ts";
import { first, type Setting } from "../settings/layer.ts";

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
  /** Ends with Keystone's reply that describes the token. */
  run(send: (request: LoginRequest) => Promise<ApiReply>): Promise<ApiReply>;
}

interface LoginMethod {
  /** The values of `auth_type` that select it. */
  authTypes: readonly string[];
  /** The settings that select it when there is no `auth_type`. */
  selectedBy: readonly string[];
  prepare(credentials: Credentials): Login;
}

const TOKENS = ["auth", "tokens"];

function describe(what: string, { by, value, source, domain }: Reference): string[] {
  const named = `${what} ${by === "id" ? "id " : ""}"${value}" from ${source}`;
  return domain ? [named, ...describe(`${what} domain`, domain)] : [named];
}

function describeScope(scope: Scope | undefined): string[] {
  if (!scope) return ["no project"];
  return scope.kind === "system" ? [`system scope from ${scope.source}`] : describe(scope.kind, scope.target);
}

function toJson({ by, value, domain }: Reference): Record<string, unknown> {
  return { [by]: value, domain: domain && toJson(domain) };
}

function scopeJson(scope: Scope): Record<string, unknown> {
  if (scope.kind === "system") return { system: { all: true } };
  return { [scope.kind === "trust" ? "OS-TRUST:trust" : scope.kind]: toJson(scope.target) };
}

function tokenRequest(method: string, proof: unknown, scope: Scope | undefined): LoginRequest {
  const auth = { identity: { methods: [method], [method]: proof }, scope: scope && scopeJson(scope) };
  return { method: "POST", path: TOKENS, body: { auth } };
}

function missing(what: string, { authUrl, ignored }: Credentials): never {
  throw new CloudError([`Cannot log in to ${authUrl.value} without ${what}.`, ...ignored].join(" "));
}

function required(key: string, credentials: Credentials): Setting {
  const places = `${key} in the provider block or clouds.yaml, or OS_${key.toUpperCase()}`;
  return first(credentials.layers, key) ?? missing(places, credentials);
}

function requiredUser(credentials: Credentials): Reference {
  const places = "user_name or user_id in the provider block, username in clouds.yaml, or OS_USERNAME";
  return credentials.user ?? missing(`a user: ${places}`, credentials);
}

function tokenLogin(credentials: Credentials): Login {
  const { scope } = credentials;
  const { value, source } = required("token", credentials);
  const token = value.trim();
  return {
    parts: [`token from ${source}`, ...(scope ? describeScope(scope) : [])],
    secrets: [token],
    renewable: false,
    async run(send) {
      if (scope) return send(tokenRequest("token", { id: token }, scope));
      // Keystone refuses to exchange some tokens, such as those of application credentials.
      const subject = { "x-subject-token": token };
      const reply = await send({ method: "GET", path: TOKENS, headers: { ...subject, "x-auth-token": token } });
      return { ...reply, headers: { ...reply.headers, ...subject } };
    },
  };
}

function applicationCredentialLogin(credentials: Credentials): Login {
  const credential =
    reference(credentials.layers, "application_credential_id", "application_credential_name") ??
    missing("application_credential_id or application_credential_name", credentials);
  const secret = required("application_credential_secret", credentials);
  const user = credential.by === "name" ? requiredUser(credentials) : undefined;
  const proof = { ...toJson(credential), secret: secret.value, user: user && toJson(user) };
  const owner = user ? describe("user", user) : [];
  return {
    parts: [...describe("application credential", credential), ...owner, `secret from ${secret.source}`],
    secrets: [secret.value],
    renewable: true,
    // The credential brings its own project, and Keystone refuses a scope beside it.
    run: (send) => send(tokenRequest("application_credential", proof, undefined)),
  };
}

function passwordLogin(credentials: Credentials): Login {
  const password = required("password", credentials);
  const user = requiredUser(credentials);
  const proof = { user: { ...toJson(user), password: password.value } };
  return {
    parts: [...describe("user", user), `password from ${password.source}`, ...describeScope(credentials.scope)],
    secrets: [password.value],
    renewable: true,
    run: (send) => send(tokenRequest("password", proof, credentials.scope)),
  };
}

/** Within one source, an earlier method beats a later one. */
const METHODS: readonly LoginMethod[] = [
  { authTypes: ["token", "v3token"], selectedBy: ["token"], prepare: tokenLogin },
  {
    authTypes: ["v3applicationcredential", "applicationcredential"],
    selectedBy: ["application_credential_id", "application_credential_name", "application_credential_secret"],
    prepare: applicationCredentialLogin,
  },
  { authTypes: ["password", "v3password"], selectedBy: ["password"], prepare: passwordLogin },
];

function methodNamed({ value, source }: Setting): LoginMethod {
  const method = METHODS.find(({ authTypes }) => authTypes.includes(value));
  if (method) return method;
  if (value.startsWith("v2")) refuseIdentityV2(source);
  const known = METHODS.map(({ authTypes }) => authTypes[0]).join(", ");
  throw new CloudError(`The auth type "${value}" in ${source} is not supported. Use one of: ${known}.`);
}

/** The strongest source that names an auth type, or holds a method's settings, picks the method. */
export function prepareLogin(credentials: Credentials): Login {
  for (const layer of credentials.layers) {
    const authType = layer.get("auth_type");
    const method = authType
      ? methodNamed(authType)
      : METHODS.find(({ selectedBy }) => selectedBy.some((key) => layer.has(key)));
    if (method) return method.prepare(credentials);
  }
  return missing("a password (OS_PASSWORD), a token or an application credential", credentials);
}
