// A prune and a roll are killed at each of their requests, and the next run must finish them.
import { expect, test } from "vitest";
import * as sw from "../../src/index.ts";
import { draw, isWholeSweep } from "../sweep/seed.ts";
import { nodes } from "./nodes.ts";
import { errorsOf, freshCloud, killRun, listObjects, ok } from "./support.ts";

/** `npm test` plays one request in so many, and the sweep all. */
const STRIDE = isWholeSweep() ? 1 : 30;

const withExtras = (s) => {
  nodes(2)(s);
  const subnet_id = s.add(sw.subnet, { name: "b", network_id: s.add(sw.network, { name: "b" }), cidr: "10.1.0.0/24" });
  s.add(sw.routerInterface, { router_id: s.add(sw.router, { name: "r" }), subnet_id });
  s.add(sw.serverGroup, { name: "apart", policies: ["soft-anti-affinity"] });
};

/** Plays `next` from the cloud that `first` leaves. `verify` gets the rows before and after. */
async function sweep(title, first, next, options, verify) {
  const cloud = await freshCloud();
  await ok(cloud.named(first).apply());
  const before = cloud.sandbox.snapshot();
  await ok(cloud.named(next).apply(options()));
  const expected = await listObjects(cloud);
  const idsOf = (rows) => rows.map(({ id }) => id).sort();
  let kills = 0;
  for (let n = Math.floor(draw(title) * STRIDE), killed = true; killed; n += STRIDE, kills++) {
    before.restore();
    const given = options();
    killed = await killRun(
      cloud,
      n,
      () => true,
      (signal) => cloud.named(next).apply({ ...given, signal }),
    );
    const at = `killed at ${n}`;
    expect(errorsOf(await cloud.named(next).apply(given)), at).toEqual([]);
    expect(await listObjects(cloud), at).toEqual(expected);
    const { rows } = cloud.sandbox.snapshot();
    expect(idsOf(rows.volumes), at).toEqual(idsOf(before.rows.volumes));
    await verify({ at, cloud, before: before.rows, rows, plan: await ok(cloud.named(next).plan()) });
  }
  expect(kills).toBeGreaterThan(1);
  if (isWholeSweep()) console.log(`${title}: killed at ${kills - 1} requests`);
}

test("a prune that is killed at any request is finished by the next run", { timeout: 900_000 }, () =>
  sweep(
    "killed prunes",
    withExtras,
    nodes(1),
    () => ({}),
    ({ at, plan }) => {
      const left = plan.objects.filter(({ action }) => action !== "none");
      expect(left, at).toMatchObject([{ label: 'volume "node-2"', status: "held" }]);
    },
  ),
);

test("a roll that is killed at any request is finished by the next run", { timeout: 900_000 }, () => {
  let [down, healthy] = [new Set(), new Set()];
  const options = () => {
    [down, healthy] = [new Set(), new Set()];
    const drain = ({ label }) => down.add(label).size === 1;
    const checkHealth = ({ id, label }) => void [down.delete(label), healthy.add(id)];
    return { roll: true, drain, checkHealth };
  };
  const [first, next] = ["old", "new"].map((user_data) => nodes(2, { user_data }));
  return sweep("killed rolls", first, next, options, ({ at, before, rows, plan }) => {
    expect(plan.changed, at).toBe(false);
    expect(
      rows.servers.filter(({ id }) => before.servers.some((old) => old.id === id) || !healthy.has(id)),
      at,
    ).toEqual([]);
    const addresses = ({ ports }) => ports.map(({ id, fixed_ips }) => [id, fixed_ips]).sort();
    expect(addresses(rows), at).toEqual(addresses(before));
  });
});
