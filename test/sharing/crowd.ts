// Many objects at once, ten at a time as an engine handles them.

import { onTestFinished } from "vitest";
import { startSandbox } from "../../src/sandbox/index.ts";
import { type Driver, driver, type Instance } from "../support/driver.ts";
import type { Json } from "../support/http.ts";

export async function tenAtATime<T, U>(items: readonly T[], work: (item: T) => Promise<U>): Promise<U[]> {
  const results: U[] = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: 10 }, worker));
  return results;
}

export function createMany(d: Driver, count: number, type: string, config: (n: number) => Json): Promise<Instance[]> {
  return tenAtATime([...Array(count).keys()], (n) => d.create(type, config(n)));
}

/** A driver on a cloud that holds nothing from other tests. */
export async function emptyProject(options = {}): Promise<Driver> {
  const sandbox = await startSandbox(options);
  onTestFinished(() => sandbox.close());
  return driver({ sandbox });
}

/** Refreshes the instances in a new run. Its requests, without the login, are in `calls`. */
export async function refreshed(earlier: Driver, instances: readonly Instance[]) {
  const d = await driver({ sandbox: earlier.sandbox });
  const now = instances.map((each) => each.in(d));
  await tenAtATime(now, (each) => each.refresh());
  return { d, now, calls: callsOf(d) };
}

/** Such as "GET ports?id" or "GET ports/ID". */
export function callsOf(d: Driver): string[] {
  return d
    .requests()
    .filter(({ service }) => service !== "identity")
    .map(({ method, path, query }) => {
      const place = path.replace(/^\/v[\d.]+\/([0-9a-f]{32}\/)?/, "").replace(/[0-9a-f-]{36}/g, "ID");
      return `${method} ${place}${query.size > 0 ? `?${[...new Set(query.keys())].sort().join("&")}` : ""}`;
    });
}
