import { expect, test } from "vitest";
import { driver } from "../../support/driver.ts";
import { lan, neutron, PORT, show } from "./networking.ts";

const pairs = (hosts) => hosts.map((host) => ({ ip_address: `10.0.0.${host}` }));
const hostsOn = async ({ id }) =>
  (await show("ports", id)).allowed_address_pairs.map(({ ip_address }) => Number(ip_address.split(".")[3])).sort();
const setByHand = ({ id }, ...hosts) => neutron.put(`ports/${id}`, { port: { allowed_address_pairs: pairs(hosts) } });

async function setUp() {
  const d = await driver();
  const { network_id } = await lan(d);
  const only = (...hosts) => ({ network_id, allowed_address_pairs: pairs(hosts) });
  return { d, only, sharing: (...hosts) => ({ ...only(...hosts), keep_other_address_pairs: true }) };
}

test("others' pairs are no drift and survive changes, while a missing one of ours is put back", async () => {
  const { d, sharing } = await setUp();
  const port = await d.create(PORT, sharing(5));
  await setByHand(port, 5, 9);
  await port.settles(sharing(5));
  await port.updates(sharing(6));
  expect(await hostsOn(port)).toEqual([6, 9]);
  await setByHand(port, 9);
  await port.updates(sharing(6));
  expect(await hostsOn(port)).toEqual([6, 9]);
  await port.updates(sharing());
  expect(await hostsOn(port)).toEqual([9]);
});

test("turning it on removes only our own dropped pair, and turning it off warns and removes the rest", async () => {
  const { d, only, sharing } = await setUp();
  const port = await d.create(PORT, only(5, 6));
  await setByHand(port, 5, 6, 9);
  expect((await port.updates(sharing(5))).warnings.join()).toMatch(/stay on the port.*: 10.0.0.9\.$/);
  expect(await hostsOn(port)).toEqual([5, 9]);
  expect((await port.updates(only(5))).warnings.join()).toMatch(/removes every pair/);
  expect(await hostsOn(port)).toEqual([5]);
});

test.each([[[]], [[5]]])("an import that lists %j claims no other pair", async (listed) => {
  const { d, only, sharing } = await setUp();
  const port = await d.import(PORT, (await d.create(PORT, only(5, 9))).id);
  await port.updates(sharing(...listed));
  await port.updates(sharing(6));
  expect(await hostsOn(port)).toEqual(listed.length > 0 ? [6, 9] : [5, 6, 9]);
});

test("a pair that is added during our change stays", async () => {
  const { d, sharing } = await setUp();
  const port = await d.create(PORT, sharing(5));
  d.inject({ method: "PUT", path: /ports\//, times: 1, before: () => setByHand(port, 5, 9) });
  await port.updates(sharing(6));
  expect(await hostsOn(port)).toEqual([6, 9]);
});
