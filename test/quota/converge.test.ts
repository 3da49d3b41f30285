import { expect, test } from "vitest";
import * as sw from "../../src/index.ts";
import { errorsOf, freshCloud } from "../converge/support.ts";

const machine = { image_name: "cirros", flavor_name: "m1.medium", network_mode: "none" };
const machines =
  (count, more = {}) =>
  (stack) => {
    stack.add(sw.network, { name: "first" });
    for (let index = 0; index < count; index++) stack.add(sw.server, { ...machine, name: `vm${index}`, ...more });
  };

test("a stack that does not fit writes nothing, unless it is told to try", async () => {
  const cloud = await freshCloud({ seed: { quotas: { compute: { cores: 5 } } } });
  await cloud.expectRefused(machines(3), /needs at least 6 more cores; 5 of 5 are free in Nova/);
  const { report, writes } = await cloud.watch(() => cloud.stack(machines(3)).apply({ preflight: false }));
  expect([errorsOf(report).length, writes.length > 0]).toEqual([1, true]);
});

test("a stack that names what does not exist writes nothing", async () => {
  const cloud = await freshCloud();
  await cloud.expectRefused(machines(1, { flavor_name: "m1.medum" }), /No flavor matches/);
});

test("a roll fits a full quota, and a rename by pruning does not", async () => {
  const cloud = await freshCloud({ seed: { quotas: { compute: { instances: 2 } } } });
  expect(errorsOf(await cloud.named(machines(2, { user_data: "a" })).apply())).toEqual([]);
  const rolled = await cloud.named(machines(2, { user_data: "b" })).apply({ roll: true });
  expect([errorsOf(rolled), rolled.changed]).toEqual([[], true]);
  const other = await cloud.named((stack) => stack.add(sw.server, { ...machine, name: "other" })).apply();
  expect(errorsOf(other).join()).toContain("1 more servers; 0 of 2 are free");
});
