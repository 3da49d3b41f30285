// The cloud under test: a fresh sandbox for each test file, or the real one that `npm run test:real` set up.

import { randomBytes } from "node:crypto";
import { afterAll, expect, inject } from "vitest";
import type { startSandbox } from "../../src/sandbox/index.ts";
import { type Env, Http, logIn, type Service, type Session } from "./http.ts";
import { undeclaredMicroversions } from "./microversions.ts";
import { type Feature, hasFeature, isFeature } from "./needs.ts";

/** "service" holds the service role, and only tools/devcloud has it. */
export type User = "demo" | "admin" | "service";
/** "sandbox" and "real" mean that cloud only, and "oidc" the federated login of the `production` profile. */
export type Need = Service | Feature | "oidc" | "admin" | "service" | "sandbox" | "real";
type Sandbox = Awaited<ReturnType<typeof startSandbox>>;

export interface RealCloud {
  kind: "devcloud" | "named";
  profile?: string;
  users: Partial<Record<User, Env>>;
  externalNetwork?: string;
}

export interface TestCloud {
  kind: "sandbox" | RealCloud["kind"];
  /** For faults and the request log. Undefined on a real cloud. */
  sandbox: Sandbox | undefined;
  /** The name of an external network that has an IPv4 subnet. */
  externalNetwork: string;
  /** Its Neutron runs on OVN, which the sandbox does not model. */
  hasOvn: boolean;
  /** Its object store is Ceph. */
  hasCeph: boolean;
  /** It is Victoria. For what changed since with no new API version or extension. */
  isOld: boolean;
  /** The OS_* variables that log this user in. */
  env(user?: User): Env;
  http(service: Service, user?: User): Http;
  projectId(user?: User): Promise<string>;
  /** For the one check of a test that needs more than the rest. */
  has(need: Need): Promise<boolean>;
  /** The first need that this cloud is excused from meeting, if any. */
  lacks(needs: Need[]): Promise<Need | undefined>;
}

const ONLY_ON_CURRENT: Need[] = ["orchestration", "container-infra", "database", "workflow"];
const RENEW_MARGIN_MS = 120_000;
/** Long enough for a first poll to see a transitional status. */
const QUICK = { transitionMs: 10 };

async function connect(): Promise<TestCloud> {
  const real = inject("realCloud");
  const sandbox = real ? undefined : await (await import("../../src/sandbox/index.ts")).startSandbox(QUICK);
  const sessions = new Map<User, Session>();

  function env(user: User = "demo"): Env {
    const found = sandbox && user !== "service" ? sandbox.env(user) : real?.users[user];
    if (!found) throw new Error(`this cloud has no ${user} user; declare the need`);
    return found;
  }

  async function session(user: User = "demo"): Promise<Session> {
    const kept = sessions.get(user);
    if (kept && kept.expiresAt - Date.now() > RENEW_MARGIN_MS) return kept;
    const fresh = await logIn(env(user));
    sessions.set(user, fresh);
    return fresh;
  }

  const http = (service: Service, user?: User): Http => new Http(() => session(user), service);

  async function meets(need: Need): Promise<boolean> {
    if (need === "sandbox") return !real;
    if (need === "real") return Boolean(real);
    if (need === "service") return Boolean(real?.users.service);
    if (need === "oidc") return real?.profile === "production";
    // Only an old release or another network back end may lack a feature.
    if (isFeature(need)) return !real || real.profile === "current" || hasFeature(http, need);
    if (ONLY_ON_CURRENT.includes(need) && real?.kind === "devcloud") return real.profile === "current";
    // Our own clouds must offer every service: a missing service there is a failure, never a silent skip.
    if (real?.kind !== "named") return true;
    return Boolean(need === "admin" ? real.users.admin : (await session()).endpoint(need));
  }

  return {
    kind: real?.kind ?? "sandbox",
    sandbox,
    externalNetwork: real?.externalNetwork ?? "public",
    hasOvn: real?.profile === "production",
    hasCeph: real?.profile === "production",
    isOld: real?.profile === "old",
    env,
    http,
    projectId: async (user) => (await session(user)).projectId,
    has: meets,
    async lacks(needs) {
      for (const need of needs) if (!(await meets(need))) return need;
      return undefined;
    },
  };
}

let cloud: Promise<TestCloud> | undefined;

/** The same cloud for every test of a file. A sandbox starts at the first call and closes with the file. */
export function testCloud(): Promise<TestCloud> {
  cloud ??= connect();
  return cloud;
}

afterAll(async () => {
  const sandbox = (await cloud)?.sandbox;
  await sandbox?.close();
  expect(undeclaredMicroversions(sandbox?.requests ?? []), "microversions that doctor does not check").toEqual([]);
});

/** A name that no other test or run uses, valid as a tag and as a DNS label. */
export function uniqueName(): string {
  return `swtest-${randomBytes(4).toString("hex")}`;
}
