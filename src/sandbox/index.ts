import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { stringify } from "yaml";
import { barbican } from "./barbican/index.ts";
import { CinderState, cinder } from "./cinder/index.ts";
import { type Fault, Faults } from "./core/faults.ts";
import type { LoggedRequest } from "./core/request-log.ts";
import { DEFAULT_SEED, type Seed } from "./core/seed.ts";
import { buildApp } from "./core/server.ts";
import type { Region, Service } from "./core/service.ts";
import { type Snapshot, Store } from "./core/store.ts";
import { designate } from "./designate/index.ts";
import { GlanceState, glance } from "./glance/index.ts";
import { DOMAIN, PASSWORD, type UserName } from "./keystone/directory.ts";
import { Identity } from "./keystone/identity.ts";
import { keystone } from "./keystone/index.ts";
import { ManilaState, manila } from "./manila/index.ts";
import { neutron } from "./neutron/index.ts";
import { NeutronState } from "./neutron/state.ts";
import { nova } from "./nova/index.ts";
import { NovaState } from "./nova/state.ts";
import { octavia } from "./octavia/index.ts";
import { StateFile } from "./state-file.ts";
import { swift } from "./swift/index.ts";
import { UNMODELLED_SERVICES } from "./unmodelled.ts";

export type { Fault, LoggedRequest, Snapshot };

export interface SandboxOptions {
  /** A free port by default. */
  port?: number;
  /** Each region has its own objects. The first is the one in `env` and `cloudsYaml`. */
  regions?: string[];
  /** The operator's cap on a page of a list. */
  pageSize?: number;
  /** How long transitional statuses last. */
  transitionMs?: number;
  /** Each section that is given takes the place of the default one. */
  seed?: Partial<Seed>;
  /** A file that keeps the objects, the seed and the regions from one run to the next. */
  stateFile?: string;
}

export interface Sandbox {
  url: string;
  authUrl: string;
  /** The OS_* variables of an openrc. */
  env(user?: UserName): Record<string, string>;
  /** Defines the clouds "sandbox" and "sandbox-admin". */
  cloudsYaml(): string;
  /** The latest requests, oldest first. */
  requests: LoggedRequest[];
  /** Returns a function that removes the fault. */
  inject(fault: Fault): () => void;
  /** Sets stored fields with no checks. `collection` is the API's plural, such as "ports" or "security_groups". */
  patch(collection: string, id: string, values: Record<string, unknown>): void;
  /**
   * Ends every transitional status and keeps the objects of Keystone and of all regions, but no tokens.
   * `rows` shows Keystone and the first region. Restoring drops every connection, so no earlier request lands later.
   */
  snapshot(): Snapshot;
  close(): Promise<void>;
}

/** The services of one region. A service that builds on another is handed that one's state here. */
function regionalServices(region: Region): Service[] {
  const network = new NeutronState(region.store);
  const images = new GlanceState(region);
  const volumes = new CinderState(region, images);
  const compute = new NovaState(region, network, images, volumes);
  return [
    neutron(region, network),
    glance(region, images),
    cinder(region, volumes),
    nova(region, compute),
    octavia(region, network),
    manila(region, new ManilaState(region, network)),
    designate(region),
    swift(region),
    barbican(region),
  ];
}

function checkOptions(regions: string[], pageSize: number, transitionMs: number): void {
  if (regions.length === 0 || new Set(regions).size < regions.length || !regions.every((r) => /^\w[\w.-]*$/.test(r))) {
    throw new Error("regions must be one or more distinct names made of letters, digits, '_', '.' and '-'");
  }
  if (!Number.isInteger(pageSize) || pageSize < 1) throw new Error("pageSize must be a whole number above 0");
  if (!(transitionMs >= 0)) throw new Error("transitionMs must be 0 or more");
}

async function stop(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  server.closeAllConnections();
  await closed;
}

/** Serves an OpenStack API from memory, on 127.0.0.1 only. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const file = options.stateFile === undefined ? undefined : new StateFile(options.stateFile);
  const server = createServer({ keepAliveTimeout: 120_000 });
  try {
    return await serve(server, { ...options, ...file?.resume(options) }, file);
  } catch (error) {
    await stop(server);
    file?.close();
    throw error;
  }
}

async function serve(server: Server, options: SandboxOptions, file: StateFile | undefined): Promise<Sandbox> {
  const { port = 0, regions = ["RegionOne"], pageSize = 1000, transitionMs = 50 } = options;
  checkOptions(regions, pageSize, transitionMs);
  server.listen(port, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const authUrl = `${url}/identity/v3`;

  const seed = { ...DEFAULT_SEED, ...options.seed };
  const identity = new Identity(new Store(transitionMs));
  const stores = regions.map((name) => ({ name, store: new Store(transitionMs) }));
  const allStores = [identity.store, ...stores.map(({ store }) => store)];
  const regional = stores.flatMap((region) => regionalServices({ ...region, origin: url, pageSize, seed }));
  const services = [...regional, ...UNMODELLED_SERVICES];
  const faults = new Faults();
  const requests: LoggedRequest[] = [];
  const app = buildApp([keystone(identity, url, regions, services), ...services], identity, faults, requests);
  // The host program's own fetch must keep the real Request and Response.
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  file?.keep({ seed: options.seed ?? {}, regions }, allStores);
  server.on("request", ({ method }, response) => {
    if (file && method !== "GET" && method !== "HEAD") response.on("close", () => file.saveSoon());
  });

  const region = regions[0] ?? "";
  const login = (user: UserName): Record<string, string> => ({
    auth_url: authUrl,
    username: user,
    password: PASSWORD,
    project_name: user,
    user_domain_name: DOMAIN.name,
    project_domain_name: DOMAIN.name,
  });
  const settings = { region_name: region, identity_api_version: "3" };
  const cloud = (user: UserName): object => ({ ...settings, auth: login(user) });

  return {
    url,
    authUrl,
    requests,
    env: (user = "demo") =>
      Object.fromEntries(Object.entries({ ...login(user), ...settings }).map(([k, v]) => [`OS_${k.toUpperCase()}`, v])),
    cloudsYaml: () => stringify({ clouds: { sandbox: cloud("demo"), "sandbox-admin": cloud("admin") } }),
    inject: (fault) => faults.add(fault),
    patch(collection, id, values) {
      const table = collection.replaceAll("-", "_");
      if (!allStores.some((store) => store.patch(table, id, values, faults.isCallingAfter))) {
        throw new Error(`The sandbox has no ${id} in "${collection}"`);
      }
      file?.saveSoon();
    },
    snapshot() {
      const snapshots = allStores.map((store) => store.snapshot());
      return {
        rows: { ...snapshots[0]?.rows, ...snapshots[1]?.rows },
        restore(): void {
          server.closeAllConnections();
          for (const snapshot of snapshots) snapshot.restore();
          file?.saveSoon();
        },
      };
    },
    async close() {
      await stop(server);
      file?.close();
    },
  };
}
