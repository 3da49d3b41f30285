import { expect, test } from "vitest";
import { driver } from "../../support/driver.ts";
import { NETWORK, neutron, SUBNET, show } from "./networking.ts";

const poolsOf = async ({ id }) =>
  (await show("subnets", id)).allocation_pools.map(({ start, end }) => `${start}-${end}`).sort();

test("a subnet can have no pool, is repaired to that, and gets the default one back", async () => {
  const d = await driver();
  const plain = { network_id: (await d.create(NETWORK, {})).id, cidr: "10.0.0.0/24" };
  const none = { ...plain, no_allocation_pool: true };
  const subnet = await d.create(SUBNET, none);
  expect(await show("subnets", subnet.id)).toMatchObject({ allocation_pools: [], enable_dhcp: true });
  await subnet.settles(none);
  await d.records(await d.import(SUBNET, subnet.id), none, "no_allocation_pool");
  await neutron.put(`subnets/${subnet.id}`, { subnet: { allocation_pools: [{ start: "10.0.0.5", end: "10.0.0.6" }] } });
  await (await d.import(SUBNET, subnet.id)).plan(none).then(({ action }) => expect(action).toBe("update"));
  await subnet.updates(none);
  expect(await poolsOf(subnet)).toEqual([]);
  await subnet.updates(plain);
  expect(await poolsOf(subnet)).toEqual(["10.0.0.2-10.0.0.254"]);
});

test.each([
  [4, "10.8.0.0/16", 24, "10.8.0.10-10.8.0.250", "10.8.0.20-10.8.0.30"],
  [6, "fd08::/48", 64, "fd08::a-fd08::ffff:ffff:ffff:fffa", "fd08::14-fd08::1e"],
])(
  "offsets place the pool in an IPv%i CIDR from a subnet pool",
  async (ip_version, prefix, prefix_length, first, second) => {
    const d = await driver();
    const { subnetpool } = await neutron.post("subnetpools", { subnetpool: { name: "p", prefixes: [prefix] } });
    const base = {
      network_id: (await d.create(NETWORK, {})).id,
      subnetpool_id: subnetpool.id,
      ip_version,
      prefix_length,
    };
    const at = (start, end) => ({ ...base, allocation_pool_offset: [{ start, end }] });
    const subnet = await d.create(SUBNET, at(10, -6));
    expect(await poolsOf(subnet)).toEqual([first]);
    await subnet.settles(at(10, -6));
    const imported = await d.import(SUBNET, subnet.id);
    await d.records(imported, at(10, -6), "allocation_pool_offset", "prefix_length");
    await imported.updates(at(20, 30));
    expect(await poolsOf(subnet)).toEqual([second]);
    await subnet.updates(at(10, -6));
    await subnet.updates({ ...at(10, -6), no_gateway: true });
    await subnet.updates(base);
    expect(await poolsOf(subnet)).toEqual([first]);
  },
);

test("offsets beyond the CIDR, or beside another kind of pool, are refused in the plan", async () => {
  const subnet = (await driver()).resource(SUBNET);
  const config = { network_id: "n", cidr: "10.0.0.0/24", allocation_pool_offset: [{ start: 2, end: 256 }] };
  expect((await subnet.tryPlan(config)).errors.join()).toMatch(/reaches beyond 10.0.0.0\/24/);
  expect((await subnet.tryPlan({ ...config, no_allocation_pool: true })).errors.join()).toMatch(
    /cannot be used together/,
  );
});
