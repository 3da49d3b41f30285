import { expect, test } from "vitest";
import { logIn } from "../rig/client.ts";
import { clear, contentsOf } from "../rig/contents.ts";
import { type Fault, seededFaults } from "../rig/faults.ts";
import { withSandboxProject } from "../rig/project.ts";
import { startProxy } from "../rig/proxy.ts";
import { compare } from "./compare.ts";
import { coreInventory } from "./core-inventory.ts";
import { chooseImports, isDocumented } from "./look-alikes.ts";

const resource = (type, attributes, tainted = false) => ({
  type: `openstack_networking_${type}_v2`,
  attributes,
  tainted,
});

test("the proxy fronts the catalog, and performs a failed request only when its reply is lost", () =>
  withSandboxProject(async ({ env, client }) => {
    let fault: Fault | undefined;
    const proxy = await startProxy(env, { faults: () => fault });
    try {
      const proxied = await logIn(proxy.env);
      const create = (name) => proxied.create("network", "networks", "network", { name });
      await create("no fault");
      const outcomes = {
        429: /429/,
        503: /503/,
        reset: /failed/,
        "lost, reset": /failed/,
        "lost, 503": /503.*<html>/,
        "lost, 504": /504/,
      };
      for (const [kind, error] of Object.entries(outcomes)) {
        fault = kind as Fault;
        await expect(create(kind)).rejects.toThrow(error);
      }
      const { networks } = await contentsOf(client);
      expect(networks.map(({ name }) => name).sort()).toEqual(["lost, 503", "lost, 504", "lost, reset", "no fault"]);
      expect(proxy.requests.map(({ status }) => status)).toEqual([
        201,
        201,
        undefined,
        undefined,
        undefined,
        201,
        201,
        201,
      ]);
    } finally {
      await proxy.close();
    }
  }));

test("the proxy stands in front of this machine only", async () => {
  await expect(startProxy({ OS_AUTH_URL: "http://cloud.invalid/v3" })).rejects.toThrow(/loopback/);
});

test("a seed fails the same calls, about one in seven, whatever their ids", () => {
  const run = (seed, digit) => {
    const choose = seededFaults(seed, 7);
    return Array.from({ length: 7000 }, () => choose("GET", `/ports/${digit.repeat(32)}`));
  };
  const faults = run(1, "a");
  expect(faults).toEqual(run(1, "b"));
  expect(faults).not.toEqual(run(2, "a"));
  expect(faults.filter(Boolean).length / 7000).toBeCloseTo(1 / 7, 1.7);
  expect(new Set(faults.filter(Boolean)).size).toBe(6);
});

test("the comparison finds each kind of harm, and clearing removes everything", () =>
  withSandboxProject(async ({ client }) => {
    const create = (kind, values) => client.create("network", `${kind}s`, kind, values);
    const network = await create("network", { name: "net" });
    const route = { destination: "10.1.0.0/24", nexthop: "10.0.0.9" };
    const addressing = { network_id: network.id, cidr: "10.0.0.0/24", ip_version: 4 };
    const subnet = await create("subnet", { name: "sub", ...addressing, host_routes: [route] });
    const port = await create("port", { network_id: network.id });
    const routeTo = (destination_cidr) =>
      resource("subnet_route", { subnet_id: subnet.id, destination_cidr, next_hop: route.nexthop });
    const state = [
      resource("network", { id: network.id }),
      resource("subnet", { id: subnet.id, tags: ["never-set"] }, true),
      resource("port", { id: port.id }),
      routeTo(route.destination),
    ];
    const harm = async (states, ports, named = []) => {
      const inventory = coreInventory(await contentsOf(client), (label) => (label === "ports" ? ports : 1));
      return Object.fromEntries(Object.entries(compare([inventory], states, named)).filter(([, all]) => all.length));
    };
    expect(await harm([state, []], 1)).toEqual({});

    const second = await create("port", { network_id: network.id });
    expect(await harm([[...state, routeTo("10.2.0.0/24")], []], 1)).toEqual({
      orphans: [`ports ${second.id}`],
      duplicates: ["ports (2)"],
      lostUpdates: [`${subnet.id} route 10.2.0.0/24 via 10.0.0.9`],
    });
    expect(await harm([[...state, resource("port", { id: port.id, tags: ["web"] })], []], 2, [second.id])).toEqual({
      duplicates: [`${port.id} (2)`],
      lostUpdates: [`${port.id} tag web`],
    });

    const description = `stackwright-${"0".repeat(32)}`;
    await client.send("network", "PUT", `ports/${second.id}`, { port: { description } });
    const other = [port.id, second.id, "gone"].map((id) => resource("port", { id }));
    expect(await harm([state, other], 2)).toEqual({
      inBothStates: [`${port.id} (2)`],
      wronglyDeleted: ["gone"],
      tokens: [`ports ${second.id}`],
    });

    await clear(client);
    expect(Object.values(await contentsOf(client)).flat()).toEqual([]);
  }));

const unproven = (type, ...ids) => ({
  address: `openstack_${type}.x[0]`,
  text: ["Nothing proves that it is ours.", ...ids.map((id) => `  tofu import openstack_${type}.NAME ${id}`)].join(
    "\n",
  ),
});

test("each look-alike that no state holds goes to one resource", () => {
  const group = (...ids) => unproven("compute_servergroup_v2", ...ids);
  const errors = [group("held", "one", "two"), group("held", "one"), group("held")];
  const held = { type: "openstack_compute_servergroup_v2", tainted: false, attributes: { id: "held" } };
  const imports = chooseImports(errors, [held]);
  expect(errors.map((error) => imports.get(error))).toEqual(["two", "one", undefined]);
});

test("only the listed types may fail for lack of proof, and children only in a later apply", () => {
  const verdicts = (error) => [true, false].map((firstApply) => isDocumented(error, firstApply));
  expect(verdicts(unproven("compute_servergroup_v2", "id"))).toEqual([true, true]);
  expect(verdicts(unproven("networking_secgroup_rule_v2", "id"))).toEqual([false, true]);
  expect(verdicts(unproven("networking_network_v2", "id"))).toEqual([false, false]);
  expect(verdicts({ ...unproven("compute_servergroup_v2"), text: "Quota exceeded" })).toEqual([false, false]);
});
