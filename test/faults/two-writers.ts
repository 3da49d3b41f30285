// Two providers that share no lock change one object at the same moment, ten times each.
import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";

const ROUNDS = [...Array(10).keys()];
const route = (n) => ({ destination_cidr: `192.168.${n}.0/24`, next_hop: "10.0.0.9" });

async function context() {
  const writers = [await driver(), await driver()];
  const neutron = (await testCloud()).http("network");
  const made = [];
  onTestFinished(async () => {
    for (const object of made.reverse()) await object.destroy();
  }, 300_000);
  const make = async (type, config) => {
    made.push(await writers[0].create(`networking_${type}_v2`, config));
    return made.at(-1).id;
  };
  const network_id = await make("network", { name: uniqueName() });
  const subnet_id = await make("subnet", { network_id, cidr: "10.0.0.0/24" });
  /** `change` gets the writer, a number from 0 to 19, and the writer's place. */
  const race = async (change) => {
    for (const round of ROUNDS) await Promise.all(writers.map((d, side) => change(d, round * 2 + side, side)));
  };
  const show = async (path) => Object.values(await neutron.get(path))[0];
  return { writers, neutron, make, network_id, subnet_id, race, show };
}

export function twoWriters() {
  test("one port's groups: 20 of 20", async () => {
    const { make, network_id, race, show } = await context();
    const groups = [];
    // The default quota allows ten groups, so each round adds two and takes them off again.
    for (const _ of [0, 1]) groups.push(await make("secgroup", { name: uniqueName() }));
    const port_id = await make("port", { network_id, no_security_groups: true });
    const held = [];
    const left = [];
    const links = [];
    await race(async (d, n, side) => {
      links[n] = d.create("networking_port_secgroup_associate_v2", { port_id, security_group_ids: [groups[side]] });
      await Promise.resolve();
      await Promise.all(links);
      held.push((await show(`ports/${port_id}`)).security_groups.includes(groups[side]));
      await (await links[n]).destroy();
      left.push((await show(`ports/${port_id}`)).security_groups.includes(groups[side]));
    });
    expect([held, left]).toEqual([Array(20).fill(true), Array(20).fill(false)]);
  });

  test("one router's routes: 20 of 20", async () => {
    const { make, subnet_id, race, show } = await context();
    const router_id = await make("router", { name: uniqueName() });
    await make("router_interface", { router_id, subnet_id, force_destroy: true });
    await race((d, n) => d.create("networking_router_route_v2", { router_id, ...route(n) }));
    expect((await show(`routers/${router_id}`)).routes).toHaveLength(20);
  });

  test("one subnet's routes: 20 of 20", async () => {
    const { subnet_id, race, show } = await context();
    await race((d, n) => d.create("networking_subnet_route_v2", { subnet_id, ...route(n) }));
    expect((await show(`subnets/${subnet_id}`)).host_routes).toHaveLength(20);
  });

  test.each(["tag-", "team/é-"])("one network's tags like %s1, each replacing the last: 20 of 20", async (prefix) => {
    const { writers, neutron, race, show } = await context();
    const name = uniqueName();
    const { id } = (await neutron.post("networks", { network: { name } })).network;
    onTestFinished(async () => void (await neutron.delete(`networks/${id}`)));
    const views = writers.map((d) => d.open("networking_network_v2", { id, name }));
    const steps = [];
    const seen = [];
    await race(async (_, n, side) => {
      steps[n] = views[side].apply({ name, tags: [`${prefix}${n}`] });
      await Promise.resolve();
      await Promise.all(steps);
      if (side === 0) seen.push((await show(`networks/${id}`)).tags.sort());
    });
    expect(seen).toEqual(ROUNDS.map((round) => [0, 1].map((side) => `${prefix}${round * 2 + side}`).sort()));
  });
}
