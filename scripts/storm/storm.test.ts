import { expect, test } from "vitest";
import { logIn } from "../rig/client.ts";
import { clear, contentsOf } from "../rig/contents.ts";
import { type Fault, seededFaults } from "../rig/faults.ts";
import { withSandboxProject } from "../rig/project.ts";
import { startProxy } from "../rig/proxy.ts";
import { takeCensus } from "./census.ts";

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
      await create("calm");
      const outcomes = { 429: /429/, 503: /503/, reset: /failed/, "lost, reset": /failed/, "lost, 504": /504/ };
      for (const [kind, error] of Object.entries(outcomes)) {
        fault = kind as Fault;
        await expect(create(kind)).rejects.toThrow(error);
      }
      const { networks } = await contentsOf(client);
      expect(networks.map(({ name }) => name).sort()).toEqual(["calm", "lost, 504", "lost, reset"]);
      expect(proxy.requests.map(({ status }) => status)).toEqual([201, 201, undefined, undefined, undefined, 201, 201]);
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
  expect(new Set(faults.filter(Boolean)).size).toBe(5);
});

test("the census finds orphans, duplicates and lost updates, and clearing removes everything", () =>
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
    const census = async (instances, ports) => takeCensus(await contentsOf(client), instances, { ports });
    expect(await census(state, 1)).toEqual({ orphans: [], duplicates: [], lostUpdates: [] });

    const second = await create("port", { network_id: network.id });
    expect(await census([...state, routeTo("10.2.0.0/24")], 1)).toEqual({
      orphans: [`ports ${second.id}`],
      duplicates: ["ports (2)"],
      lostUpdates: [`${subnet.id} route 10.2.0.0/24 via 10.0.0.9`],
    });
    expect(await census([...state, resource("port", { id: port.id, tags: ["web"] })], 2)).toMatchObject({
      duplicates: [`${port.id} (2)`],
      lostUpdates: [`${port.id} tag web`],
    });

    await clear(client);
    expect(Object.values(await contentsOf(client)).flat()).toEqual([]);
  }));
