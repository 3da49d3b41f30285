// The two orders in which a run can delete an object and make its like under another address.
import { expect, vi } from "vitest";
import { Deadline } from "../../src/cloud/rest/deadline.ts";
import type { Driver } from "../support/driver.ts";
import type { Json } from "../support/http.ts";

type Declared = readonly [type: string, config: Json];

/** The new resource's create meets the old object, whose delete begins while the create waits. */
export async function createsFirst(d: Driver, type: string, config: Json, nextConfig: Json = config) {
  const old = await d.create(type, config);
  await old.refresh();
  const { until } = Deadline.prototype;
  const waits = vi.spyOn(Deadline.prototype, "until").mockImplementation(async function (this: Deadline, ...given) {
    if (String(given[0]).startsWith("this conflict") && old.state) await old.tryDestroy({ refresh: false });
    return until.apply(this, given);
  });
  const next = await d.create(type, nextConfig).finally(() => waits.mockRestore());
  expect(old.state).toBeUndefined();
  await next.settles(nextConfig);
  await next.destroy();
}

/** The new resource's create takes over, and the old one's delete comes afterwards. The new one is destroyed last. */
export async function movesLate(d: Driver, from: Declared, to: Declared) {
  const old = await d.create(...from);
  await old.refresh();
  const next = await d.create(...to);
  expect((await old.tryDestroy({ refresh: false })).errors).toEqual([]);
  await next.settles(to[1]);
  await next.destroy();
}
