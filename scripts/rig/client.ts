// A plain OpenStack client. It shares no code with the provider, so it can count what a provider did.
import { readFileSync } from "node:fs";
import { Agent, fetch, type Response } from "undici";
import * as v from "valibot";
import { loopbackUrl } from "./loopback.ts";
import { wholeList } from "./pages.ts";

/** The OS_* variables of a password login. */
export type Env = Record<string, string>;

/** By catalog type, the version that its URL leaves out. */
const VERSIONS = {
  identity: "/v3",
  network: "/v2.0",
  compute: "",
  volumev3: "",
  sharev2: "",
  "load-balancer": "/v2",
  image: "/v2",
  dns: "/v2",
  "key-manager": "/v1",
  "object-store": "",
  orchestration: "",
  "container-infra": "",
  database: "",
  workflowv2: "",
};
export type Service = keyof typeof VERSIONS;

const endpoints = v.array(v.object({ interface: v.string(), url: v.string() }));
export const catalogReply = v.object({
  token: v.object({
    project: v.optional(v.object({ id: v.string() })),
    user: v.object({ id: v.string() }),
    catalog: v.array(v.object({ type: v.string(), endpoints })),
  }),
});

const row = v.looseObject({ id: v.string(), name: v.nullish(v.string(), "") });
export type Row = v.InferOutput<typeof row>;
const envelope = v.record(v.string(), v.unknown());

export interface Client {
  projectId: string;
  userId: string;
  /** The types in the catalog. */
  services: string[];
  /** Throws on a refusal. What is already gone counts as deleted. A bare list comes under `rows`. HEAD gives headers. */
  send(service: Service, method: string, path: string, body?: object): Promise<Record<string, unknown>>;
  create(service: Service, path: string, key: string, values: object): Promise<Row>;
  list(service: Service, path: string, key: string): Promise<Row[]>;
}

/** The CA of a cloud that is behind TLS. */
export const authorityOf = (env: Env): Buffer | undefined => (env.OS_CACERT ? readFileSync(env.OS_CACERT) : undefined);

async function call(
  dispatcher: Agent,
  method: string,
  url: string,
  token: string,
  body?: object,
  service?: Service,
): Promise<Response> {
  const response = await fetch(loopbackUrl(url), {
    dispatcher,
    method,
    redirect: "error",
    headers: {
      accept: "application/json",
      "content-type": "application/json",
      // Mistral takes a workflow only as text, of which JSON is a kind.
      ...(method === "POST" && url.endsWith("/workflows") && { accept: "*/*", "content-type": "text/plain" }),
      "x-auth-token": token,
      ...(/\/attachments\b/.test(url) && { "openstack-api-version": "volume 3.27" }),
      ...(service === "sharev2" && { "x-openstack-manila-api-version": "2.50" }),
      ...(service === "container-infra" && { "openstack-api-version": "container-infra 1.9" }),
      // Older versions hide descriptions and tags.
      ...(/\/(servers\/detail|flavors\?)/.test(url) && { "openstack-api-version": "compute 2.55" }),
    },
    body: body && JSON.stringify(body),
  });
  if (response.ok || (method === "DELETE" && response.status === 404)) return response;
  throw new Error(`${method} ${url} answered ${response.status}: ${await response.text()}`);
}

export async function logIn(env: Env): Promise<Client> {
  const user = { name: env.OS_USERNAME, password: env.OS_PASSWORD, domain: { name: env.OS_USER_DOMAIN_NAME } };
  const scope = { project: { name: env.OS_PROJECT_NAME, domain: { name: env.OS_PROJECT_DOMAIN_NAME } } };
  const auth = { identity: { methods: ["password"], password: { user } }, scope };
  const dispatcher = new Agent({ connect: { ca: authorityOf(env) } });
  const login = await call(dispatcher, "POST", `${env.OS_AUTH_URL}/auth/tokens`, "", { auth });
  const { catalog, project, user: self } = v.parse(catalogReply, await login.json()).token;

  const sendOnce: Client["send"] = async (service, method, path, body) => {
    const offered = catalog.find(({ type }) => type === service)?.endpoints;
    const url = offered?.find((each) => each.interface === "public")?.url.replace(/\/$/, "");
    if (!url) throw new Error(`The catalog has no ${service} service.`);
    const base = /\/v[\d.]+$/.test(url) ? url : url + VERSIONS[service];
    const response = await call(
      dispatcher,
      method,
      `${base}/${path}`,
      login.headers.get("x-subject-token") ?? "",
      body,
      service,
    );
    if (method === "HEAD") return Object.fromEntries(response.headers);
    const text = await response.text();
    const reply: unknown = text && method !== "DELETE" ? JSON.parse(text) : {};
    return v.parse(envelope, Array.isArray(reply) ? { rows: reply } : reply);
  };
  const send: Client["send"] = (service, method, path, body) =>
    method === "GET"
      ? wholeList(path, (page) => sendOnce(service, method, page))
      : sendOnce(service, method, path, body);

  return {
    projectId: v.parse(v.string(), project?.id),
    userId: self.id,
    services: catalog.map(({ type }) => type),
    send,
    create: async (service, path, key, values) =>
      v.parse(row, (await send(service, "POST", path, { [key]: values }))[key]),
    async list(service, path, key): Promise<Row[]> {
      const found = v.parse(v.array(envelope), (await send(service, "GET", path))[key]);
      // Nova wraps each key pair, and its name is its id.
      const keyPair = v.object({ keypair: v.object({ name: v.string() }) });
      return found.map((each) =>
        v.is(keyPair, each) ? { id: each.keypair.name, name: each.keypair.name } : v.parse(row, each),
      );
    },
  };
}
