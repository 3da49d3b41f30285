// The set-up of driver tests for the services that only a real cloud has.
import { onTestFinished } from "vitest";
import type { ChooseFault, Fault } from "../../scripts/rig/faults.ts";
import { startProxy } from "../../scripts/rig/proxy.ts";
import { type Need, testCloud, uniqueName } from "./cloud.ts";
import { type Driver, driver } from "./driver.ts";
import type { Env } from "./http.ts";

/** `create` asserts that the object settles, and destroys it with the test. */
function withCreate(run: Driver) {
  const create = async (type, config) => {
    const made = run.resource(type);
    onTestFinished(() => made.destroy());
    await made.apply(config);
    await made.settles(config);
    return made;
  };
  return { run, create };
}

/** With the need "admin", the driver runs as that user. */
export async function setUp({ skip }, needs: Need[], provider = {}) {
  const cloud = await testCloud();
  const lacking = await cloud.lacks(needs);
  if (lacking) skip(`needs ${lacking}`);
  const run = await driver({ user: needs.includes("admin") ? "admin" : "demo", provider });
  return { cloud, name: uniqueName(), ...withCreate(run) };
}

/** The first write of each method to each path meets the fault. By default it takes effect, and loses its reply. */
export function firstWrites(fault: Fault = "lost, reset") {
  const met = new Set();
  return (method, path) => {
    if (method === "GET" || path.endsWith("/auth/tokens") || met.has(method + path)) return undefined;
    met.add(method + path);
    return fault;
  };
}

/** A driver behind a proxy that fails requests. `posts` counts those whose path ends so. */
export async function behindProxy({ skip }, env: Env, faults: ChooseFault) {
  if (process.env.STACKWRIGHT_TEST_CLOUD) skip("needs the local cloud");
  const proxy = await startProxy(env, { faults });
  onTestFinished(proxy.close);
  const posts = (path) => proxy.requests.filter((each) => each.method === "POST" && each.path.endsWith(path)).length;
  return { posts, ...withCreate(await driver({ env: proxy.env })) };
}
