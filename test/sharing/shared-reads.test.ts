// A refresh of many objects takes a few lists, and those never drop an object or hide drift.
import { afterEach, describe, expect, test, vi } from "vitest";
import { GROUP, lan, NETWORK, PORT, RULE, refusal } from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";
import { callsOf, createMany, emptyProject, refreshed, tenAtATime } from "./crowd.ts";

const SERVER = "compute_instance_v2";
const portList = { method: "GET", path: /\/ports$/ };
const states = (instances) => instances.map(({ state }) => state);

async function withPorts(count, options = {}) {
  const d = await emptyProject(options);
  const network_id = (await d.create(NETWORK, {})).id;
  return { d, network_id, ports: await createMany(d, count, PORT, (n) => ({ network_id, name: `port-${n}` })) };
}

async function withServers(count) {
  const d = await emptyProject();
  const { network_id: uuid } = await lan(d);
  const config = { name: "web", flavor_name: "m1.tiny", image_name: "cirros", network: [{ uuid }] };
  return { d, config, servers: await createMany(d, count, SERVER, () => config) };
}

afterEach(() => vi.restoreAllMocks());

describe("the requests of a refresh", () => {
  test("one object is one read", async () => {
    const { d, ports } = await withPorts(1);
    expect((await refreshed(d, ports)).calls).toEqual(["GET ports/ID"]);
  });

  test("a few objects are asked for by id, whatever else the project holds", async () => {
    const { d, ports } = await withPorts(50);
    expect((await refreshed(d, ports.slice(0, 5))).calls).toEqual(["GET ports?id"]);
  });

  test("many objects come from the project's list, with the same states", async () => {
    const { d, ports } = await withPorts(300);
    const { calls, now } = await refreshed(d, ports);
    expect(calls.sort()).toEqual([...Array(3).fill("GET ports?id"), "GET ports?limit&project_id"]);
    expect(states(now)).toEqual(states(ports));
  });

  test("a project that dwarfs the state is not listed whole", async () => {
    const { d, ports } = await withPorts(600);
    const again = await refreshed(d, ports.slice(0, 40));
    expect(again.d.requests().flatMap(({ query }) => query.get("limit") ?? [])).toEqual(["480"]);
    expect(states(again.now)).toEqual(states(ports.slice(0, 40)));
  });

  test("rules come with their group", async () => {
    const d = await emptyProject();
    const group = await d.create(GROUP, { name: "g" });
    const rule = { security_group_id: group.id, direction: "ingress", ethertype: "IPv4", protocol: "tcp" };
    const rules = await createMany(d, 40, RULE, (n) => ({ ...rule, port_range_min: n + 1, port_range_max: n + 1 }));
    const later = (await refreshed(d, [group])).d;
    const now = rules.map((each) => each.in(later));
    await tenAtATime(now, (each) => each.refresh());
    expect(callsOf(later)).toEqual(["GET security-groups/ID"]);
    expect(states(now)).toEqual(states(rules));
  });

  test("servers share their list, their ports and what they name", async () => {
    const { d, servers } = await withServers(30);
    const { calls, now } = await refreshed(d, servers);
    expect(calls.sort()).toEqual([
      "GET networks/ID",
      "GET ports?device_id",
      "GET security-groups/ID",
      "GET servers/detail?limit",
    ]);
    expect(states(now)).toEqual(states(servers));
  });
});

describe("a list never decides that an object is gone", () => {
  test("one that it leaves out is asked for, and its drift shows", async () => {
    const { d, ports } = await withPorts(40);
    const hidden = ports[35].id;
    d.sandbox.patch("ports", hidden, { name: "drifted" });
    d.inject({ ...portList, rewrite: (reply) => ({ ports: reply.ports.filter(({ id }) => id !== hidden) }) });
    const { now, calls } = await refreshed(d, ports);
    expect(now.map(({ id }) => id)).toEqual(ports.map(({ id }) => id));
    expect(now[35].state.name).toBe("drifted");
    expect(calls.filter((call) => call === "GET ports/ID")).toHaveLength(1);
  });

  test("one that was deleted goes on the service's own word", async () => {
    const { d, ports } = await withPorts(40);
    await ports[35].in(d).destroy();
    const again = await refreshed(d, ports);
    expect(again.now.filter(({ state }) => !state)).toEqual([again.now[35]]);
    expect(again.d.requests().filter(({ status }) => status === 404)).toHaveLength(1);
  });

  test.each([
    ["is empty", { respond: { status: 200, body: { ports: [] } } }],
    ["is forbidden", { respond: refusal(403, "PolicyNotAuthorized") }],
    ["is too long for a proxy", { respond: { status: 414, body: "<html>" } }],
    ["answers 404", { respond: refusal(404, "PortNotFound") }],
    ["keeps failing", { respond: refusal(500, "HTTPInternalServerError") }],
    ["is no list", { respond: { status: 200, body: { ports: "none" } } }],
  ])("a list that %s", async (_, fault) => {
    const { d, ports } = await withPorts(30);
    d.sandbox.patch("ports", ports[29].id, { name: "drifted" });
    d.inject({ ...portList, ...fault });
    const { now } = await refreshed(d, ports);
    expect(states(now)).toEqual([...states(ports.slice(0, 29)), { ...ports[29].state, name: "drifted" }]);
  });

  test("a list that failed is not tried again", async () => {
    const { d, ports } = await withPorts(30);
    d.inject({ ...portList, respond: refusal(403, "PolicyNotAuthorized") });
    expect((await refreshed(d, ports)).calls.filter((call) => call !== "GET ports/ID")).toHaveLength(1);
  });

  test("an operator's cap on pages only costs requests", async () => {
    const { d, ports } = await withPorts(40, { pageSize: 7 });
    expect(states((await refreshed(d, ports)).now)).toEqual(states(ports));
  });

  test("a server keeps its NICs when the shared list of ports fails", async () => {
    const { d, servers } = await withServers(8);
    d.inject({ ...portList, when: ({ query }) => query.getAll("device_id").length > 1, respond: { status: 414 } });
    expect(states((await refreshed(d, servers)).now)).toEqual(states(servers));
  });

  test("a neighbour's odd row spoils nothing", async () => {
    const { d, ports } = await withPorts(30);
    d.inject({
      ...portList,
      rewrite: (reply) => void reply.ports.push({ ...reply.ports[0], id: "odd", fixed_ips: 1 }),
    });
    expect(states((await refreshed(d, ports)).now)).toEqual(states(ports));
  });

  test("rows that follow another project's are not trusted to be whole", async () => {
    const { d, ports } = await withPorts(5);
    d.sandbox.patch("ports", ports[0].id, { description: "drifted" });
    const stripped = ({ description, ...rest }) => rest;
    const foreign = { id: "foreign", project_id: "theirs" };
    d.inject({ ...portList, rewrite: (reply) => ({ ports: [foreign, ...reply.ports.map(stripped)] }) });
    expect((await refreshed(d, ports)).now[0].state.description).toBe("drifted");
  });
});

describe("a list that has gone stale hides no drift", () => {
  /** A run that has listed a port without refreshing it, and that port's change since. */
  async function listedThenChanged() {
    const { d, ports, network_id } = await withPorts(40);
    const run = await refreshed(d, ports.slice(0, 39));
    d.sandbox.patch("ports", ports[39].id, { name: "drifted" });
    const name = async (port = ports[39].in(run.d)) => (await port.refresh()) && port.state.name;
    return { ...run, name, network_id, last: ports[39] };
  }

  test("it answers only the first refresh of an object", async () => {
    const { name } = await listedThenChanged();
    expect([await name(), await name()]).toEqual(["port-39", "drifted"]);
  });

  test("it ends with any write", async () => {
    const { d, name } = await listedThenChanged();
    await d.create(GROUP, { name: "unrelated" });
    expect(await name()).toBe("drifted");
  });

  test("it ends after 30 seconds", async () => {
    const { name } = await listedThenChanged();
    const now = performance.now.bind(performance);
    vi.spyOn(performance, "now").mockImplementation(() => now() + 30_000);
    expect(await name()).toBe("drifted");
  });

  test("it never answers a data source or another run", async () => {
    const { d, name, last } = await listedThenChanged();
    expect((await d.data(PORT, { port_id: last.id })).name).toBe("drifted");
    expect(await name(last.in(await driver({ sandbox: d.sandbox })))).toBe("drifted");
  });
});
