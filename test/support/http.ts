// A plain OpenStack client. It shares no code with the product, so it can judge what the product did.
import { readFileSync } from "node:fs";
import { Agent, type Dispatcher, EnvHttpProxyAgent, request } from "undici";
import { wholeList } from "../../scripts/rig/pages.ts";

// biome-ignore lint/suspicious/noExplicitAny: tests pick replies apart freely, and their assertions check the shape
export type Json = any;

/** Catalog types in order of preference, and the version that the catalog's URL may leave out. */
const SERVICES = {
  identity: { types: ["identity"], version: "v3" },
  network: { types: ["network"], version: "v2.0" },
  compute: { types: ["compute"] },
  placement: { types: ["placement"] },
  image: { types: ["image"], version: "v2" },
  volume: { types: ["volumev3", "block-storage"] },
  "load-balancer": { types: ["load-balancer"], version: "v2" },
  share: { types: ["sharev2", "shared-file-system"] },
  dns: { types: ["dns"], version: "v2" },
  "key-manager": { types: ["key-manager"], version: "v1" },
  "object-store": { types: ["object-store"] },
  orchestration: { types: ["orchestration"] },
  "container-infra": { types: ["container-infra"], version: "v1" },
  database: { types: ["database"] },
  workflow: { types: ["workflowv2"], version: "v2" },
} satisfies Record<string, { types: string[]; version?: string }>;

export type Service = keyof typeof SERVICES;

export interface Session {
  token: string;
  projectId: string;
  expiresAt: number;
  dispatcher: Dispatcher;
  endpoint(service: Service): string | undefined;
}

interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Json;
}

async function send(dispatcher: Dispatcher, method: string, url: string, headers: Env, json?: Json): Promise<Reply> {
  const reply = await request(url, {
    dispatcher,
    method,
    headers: {
      accept: "application/json",
      ...(json && { "content-type": "application/json" }),
      ...headers,
    },
    body: json && JSON.stringify(json),
  });
  const text = await reply.body.text();
  const isJson = text !== "" && String(reply.headers["content-type"]).includes("json");
  return {
    status: reply.statusCode,
    headers: reply.headers,
    body: isJson ? JSON.parse(text) : text,
  };
}

function bodyOf(reply: Reply, what: string): Json {
  if (reply.status >= 300) throw new Error(`${what} answered ${reply.status}: ${JSON.stringify(reply.body)}`);
  return reply.body;
}

function versioned(url: string, service: Service): string {
  const { version }: { types: string[]; version?: string } = SERVICES[service];
  const base = url.replace(/\/+$/, "");
  return !version || /\/v[\d.]+$/.test(base) ? base : `${base}/${version}`;
}

function credentials(env: Env): Json {
  const domain = (of: string): Json =>
    env[`OS_${of}_DOMAIN_ID`]
      ? { id: env[`OS_${of}_DOMAIN_ID`] }
      : {
          name: env[`OS_${of}_DOMAIN_NAME`] ?? env.OS_DOMAIN_NAME ?? "Default",
        };
  if (env.OS_APPLICATION_CREDENTIAL_ID) {
    const application_credential = {
      id: env.OS_APPLICATION_CREDENTIAL_ID,
      secret: env.OS_APPLICATION_CREDENTIAL_SECRET,
    };
    return {
      identity: { methods: ["application_credential"], application_credential },
    };
  }
  const user = env.OS_USER_ID ? { id: env.OS_USER_ID } : { name: env.OS_USERNAME, domain: domain("USER") };
  const project = env.OS_PROJECT_ID
    ? { id: env.OS_PROJECT_ID }
    : { name: env.OS_PROJECT_NAME, domain: domain("PROJECT") };
  return {
    identity: {
      methods: ["password"],
      password: { user: { ...user, password: env.OS_PASSWORD } },
    },
    scope: { project },
  };
}

function dispatcherFor(env: Env): Dispatcher {
  const [ca, cert, key] = [env.OS_CACERT, env.OS_CERT, env.OS_KEY].map((path) => path && readFileSync(path));
  const tls = { ca, cert, key };
  const proxied = Object.keys(env).some((name) => /_proxy$/i.test(name));
  return proxied ? new EnvHttpProxyAgent({ connect: tls, requestTls: tls }) : new Agent({ connect: tls });
}

export async function logIn(env: Env): Promise<Session> {
  const dispatcher = dispatcherFor(env);
  const url = `${versioned(String(env.OS_AUTH_URL), "identity")}/auth/tokens`;
  const reply = await send(dispatcher, "POST", url, {}, { auth: credentials(env) });
  const { catalog, project, expires_at } = bodyOf(reply, `POST ${url}`).token;
  const fits = (endpoint: Json): boolean =>
    endpoint.interface === (env.OS_INTERFACE ?? "public") &&
    (!env.OS_REGION_NAME || endpoint.region_id === env.OS_REGION_NAME);
  return {
    token: String(reply.headers["x-subject-token"]),
    projectId: project.id,
    expiresAt: Date.parse(expires_at),
    dispatcher,
    endpoint(service) {
      const entries = SERVICES[service].types.flatMap((type) => catalog.filter((entry: Json) => entry.type === type));
      const found = entries.flatMap((entry) => entry.endpoints).find(fits);
      return found && versioned(found.url, service);
    },
  };
}

/** Paths are relative to the service's versioned endpoint. Every verb but `request` throws on an error status. */
export class Http {
  readonly #session: () => Promise<Session>;
  readonly #service: Service;

  constructor(session: () => Promise<Session>, service: Service) {
    this.#session = session;
    this.#service = service;
  }

  async request(method: string, path: string, body?: Json, headers?: Env): Promise<Reply> {
    const { endpoint, dispatcher, token } = await this.#session();
    const base = endpoint(this.#service);
    if (!base) throw new Error(`the catalog has no ${this.#service} service`);
    return send(dispatcher, method, `${base}/${path.replace(/^\//, "")}`, { "x-auth-token": token, ...headers }, body);
  }

  /** A list comes whole, unless the path names a limit or a marker. */
  async get(path: string, headers?: Env): Promise<Json> {
    const page = async (at: string) => bodyOf(await this.request("GET", at, undefined, headers), `GET ${at}`);
    return /[?&](limit|marker)=/.test(path) ? page(path) : wholeList(path, page);
  }

  /** The API versions that the service lists at its root. */
  async versions(): Promise<string[]> {
    const { endpoint, dispatcher } = await this.#session();
    const root = String(endpoint(this.#service)).replace(/\/v[\d.]+(\/.*)?$/, "/");
    const { versions } = (await send(dispatcher, "GET", root, {})).body;
    return (Array.isArray(versions) ? versions : versions.values).map(({ id, version }) => version || id.slice(1));
  }

  /** Any URL of the cloud, with no token. */
  async anonymous(url: string): Promise<Reply> {
    return send((await this.#session()).dispatcher, "GET", url, {});
  }

  /** The features that Swift lists. */
  async capabilities(): Promise<string[]> {
    const url = String((await this.#session()).endpoint(this.#service)).replace(/\/v1\/.*$/, "/info");
    return Object.keys(bodyOf(await this.anonymous(url), `GET ${url}`));
  }

  /** Keystone's description of the token in use. */
  async ownToken(): Promise<Json> {
    return this.get("auth/tokens?nocatalog", { "x-subject-token": (await this.#session()).token });
  }

  /** Like `get`, but a 404 gives undefined. */
  async find(path: string, headers?: Env): Promise<Json> {
    const reply = await this.request("GET", path, undefined, headers);
    return reply.status === 404 ? undefined : bodyOf(reply, `GET ${path}`);
  }

  async post(path: string, body: Json, headers?: Env): Promise<Json> {
    return bodyOf(await this.request("POST", path, body, headers), `POST ${path}`);
  }

  async put(path: string, body?: Json, headers?: Env): Promise<Json> {
    return bodyOf(await this.request("PUT", path, body, headers), `PUT ${path}`);
  }

  /** What is already gone counts as deleted. */
  async delete(path: string, headers?: Env): Promise<void> {
    const reply = await this.request("DELETE", path, undefined, headers);
    if (reply.status !== 404) bodyOf(reply, `DELETE ${path}`);
  }
}

export type Env = Record<string, string>;
