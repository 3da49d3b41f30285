// Creates and waits that coincide share requests, and each still gets its own outcome.
import { describe, expect, test } from "vitest";
import { cloud, lan, neutron, newGroup, RULE, refusal } from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";
import { callsOf, createMany, emptyProject } from "./crowd.ts";

const count = (d, call) => callsOf(d).filter((each) => each === call).length;

async function applyAll(d, type, configs) {
  const instances = configs.map(() => d.resource(type));
  const reports = await Promise.all(instances.map((each, index) => each.tryApply(configs[index])));
  return { instances, failed: reports.flatMap(({ errors }, index) => (errors.length > 0 ? [index] : [])), reports };
}

describe("rules of one group", () => {
  const posts = { method: "POST", path: /security-group-rules$/ };

  async function group() {
    const d = await driver();
    const security_group_id = await newGroup(d);
    const base = { security_group_id, direction: "ingress", ethertype: "IPv4", protocol: "tcp" };
    const rule = (port) => ({ ...base, port_range_min: port, port_range_max: port });
    const live = async () =>
      (await neutron.get(`security-group-rules?security_group_id=${security_group_id}&direction=ingress`))
        .security_group_rules;
    /** The cloud holds exactly these instances' rules, each with its own port. */
    const agrees = async (instances, ports) => {
      const held = instances.filter(({ state }) => state).map(({ id }, index) => [id, ports[index]]);
      expect(Object.fromEntries((await live()).map((row) => [row.id, row.port_range_min]))).toEqual(
        Object.fromEntries(held),
      );
    };
    d.mark();
    return { d, rule, agrees };
  }

  test("thirty take three writes and no read", async () => {
    const { d, rule } = await group();
    await createMany(d, 30, RULE, (n) => rule(n + 1));
    expect(callsOf(d)).toEqual(Array(3).fill("POST security-group-rules"));
  });

  test("each gets its own id, in whatever order the reply has them", async () => {
    const { d, rule, agrees } = await group();
    d.inject({ ...posts, rewrite: (reply) => void reply.security_group_rules.reverse() });
    await agrees((await applyAll(d, RULE, [1, 2, 3].map(rule))).instances, [1, 2, 3]);
  });

  test("a bad one and a duplicate fail alone", async () => {
    const { d, rule, agrees } = await group();
    const bad = { ...rule(9), remote_group_id: "11111111-1111-4111-8111-111111111111" };
    const { instances, failed, reports } = await applyAll(d, RULE, [rule(1), bad, rule(2), rule(1)]);
    expect(failed).toEqual([1, 3]);
    expect(reports[3].errors.join()).toContain("Import that rule");
    await agrees(instances, [1, 2]);
  });

  test.each([
    ["the reply is lost", { loseReply: "reset" }],
    ["the request is lost", { reset: true }],
    ["the service fails", { respond: refusal(500, "HTTPInternalServerError") }],
    ["the reply lacks one", { rewrite: (reply) => void reply.security_group_rules.pop() }],
  ])("none is lost or doubled when %s", async (_, fault) => {
    const { d, rule, agrees } = await group();
    d.inject({ ...posts, times: 1, ...fault });
    const { instances, failed } = await applyAll(d, RULE, [1, 2, 3, 4].map(rule));
    expect(failed).toEqual([]);
    await agrees(instances, [1, 2, 3, 4]);
  });
});

describe("members of one pool", () => {
  const MEMBER = "lb_member_v2";
  const batch = { method: "PUT", path: /members$/ };

  async function pool(loadBalancer = {}) {
    const d = await driver();
    const lb = await d.create("lb_loadbalancer_v2", { vip_subnet_id: (await lan(d)).subnet_id, ...loadBalancer });
    const { id } = await d.create("lb_pool_v2", { loadbalancer_id: lb.id, protocol: "TCP", lb_method: "ROUND_ROBIN" });
    const at = (protocol_port) => ({ pool_id: id, address: "10.0.0.50", protocol_port });
    const live = async () => (await cloud.http("load-balancer").get(`lbaas/pools/${id}/members`)).members;
    d.mark();
    return { d, lb, at, live };
  }

  test("one that exists is not overwritten, and it and a bad one fail alone", async () => {
    const { d, at, live } = await pool();
    await d.create(MEMBER, { ...at(1), weight: 7 });
    expect((await applyAll(d, MEMBER, [1, 2, 3, 3].map(at))).failed).toEqual([0, 3]);
    const bad = { ...at(5), subnet_id: "11111111-1111-4111-8111-111111111111" };
    expect((await applyAll(d, MEMBER, [at(4), bad, at(6)])).failed).toEqual([1]);
    const weights = Object.fromEntries((await live()).map((row) => [row.protocol_port, row.weight]));
    expect(weights).toEqual({ 1: 7, 2: 1, 3: 1, 4: 1, 6: 1 });
  });

  test.each([
    ["the reply is lost", { loseReply: "reset" }],
    ["the request is lost", { reset: true }],
    ["the run is stopped", {}],
  ])("every id is kept when %s", async (name, fault) => {
    const { d, at, live } = await pool();
    const stops = name.includes("stopped");
    d.inject({ ...batch, times: 1, ...fault, after: () => stops && d.stop() });
    const { instances, failed } = await applyAll(d, MEMBER, [1, 2, 3].map(at));
    expect(failed).toEqual(stops ? [0, 1, 2] : []);
    const ids = Object.fromEntries((await live()).map((row) => [row.protocol_port, row.id]));
    expect(ids).toEqual({ 1: instances[0].id, 2: instances[1].id, 3: instances[2].id });
  });

  test.each(["an old API", "another driver"])("%s gets no batch", async (cause) => {
    const { d, lb, at } = await pool();
    if (cause === "an old API") d.inject({ path: /^\/$/, rewrite: (reply) => void reply.versions.splice(11) });
    else d.sandbox.patch("loadbalancers", lb.id, { provider: "ovn" });
    await createMany(d, 3, MEMBER, (n) => at(n + 1));
    expect(d.writes().map(({ method }) => method)).toEqual(["POST", "POST", "POST"]);
  });
});

describe("servers made together", () => {
  const SERVER = "compute_instance_v2";

  async function project() {
    const d = await emptyProject();
    const network = await d.create("networking_network_v2", { name: "lan" });
    await d.create("networking_subnet_v2", { network_id: network.id, cidr: "10.0.0.0/24" });
    d.mark();
    return {
      d,
      network,
      config: { name: "web", flavor_name: "m1.tiny", image_name: "cirros", network: [{ name: "lan" }] },
    };
  }

  test("look each name up once", async () => {
    const { d, config } = await project();
    await createMany(d, 20, SERVER, () => config);
    const lookups = ["GET flavors/detail?is_public", "GET images?name", "GET networks?name"];
    expect(lookups.map((call) => count(d, call))).toEqual([1, 1, 1]);
  });

  test("look a name up again after a write to its collection", async () => {
    const { d, network, config } = await project();
    await d.create(SERVER, config);
    await network.apply({ name: "former" });
    const { id } = await d.create("networking_network_v2", { name: "lan" });
    await d.create("networking_subnet_v2", { network_id: id, cidr: "10.1.0.0/24" });
    expect((await d.create(SERVER, config)).state.network[0].uuid).toBe(id);
  });

  /** Keeps every server in BUILD until ten lists have shown them all. */
  function slowBuild(d, change = (rows) => rows) {
    const ids = new Set();
    let rounds = 0;
    const hold = ({ server }) => void Object.assign(server, rounds < 10 && { status: "BUILD" });
    d.inject({ method: "POST", path: /servers$/, rewrite: ({ server }) => void ids.add(server.id) });
    d.inject({ method: "GET", path: /servers\/[0-9a-f-]{36}$/, rewrite: hold });
    const building = () => {
      rounds += ids.size === 5 ? 1 : 0;
      return rounds > 10 ? undefined : { servers: change([...ids].map((id) => ({ id }))) };
    };
    d.inject({ method: "GET", path: /servers$/, rewrite: building });
    return () => rounds;
  }

  test("share their polls, which ask for bare ids", async () => {
    const { d, config } = await project();
    const rounds = slowBuild(d);
    await createMany(d, 5, SERVER, () => config);
    expect(rounds()).toBeGreaterThanOrEqual(10);
    // Polls of their own would make it 50 or more.
    expect(count(d, "GET servers/ID") + count(d, "GET servers/detail?limit")).toBeLessThan(25);
  });

  test("are not given up when a poll's list lacks one", async () => {
    const { d, config } = await project();
    slowBuild(d, (rows) => rows.slice(1));
    const servers = await createMany(d, 5, SERVER, () => config);
    expect(servers.map(({ state }) => state.power_state)).toEqual(Array(5).fill("active"));
  });

  test("end where the list ignores its filter, and lose their tokens", async () => {
    const { d, config } = await project();
    const servers = [];
    d.inject({ method: "POST", path: /servers$/, rewrite: ({ server }) => void servers.push({ id: server.id }) });
    d.inject({ method: "GET", path: /servers$/, rewrite: () => ({ servers }) });
    expect((await d.create(SERVER, config)).state.power_state).toBe("active");
    expect(d.writes().at(-1)).toMatchObject({ method: "PUT", body: { server: { description: null } } });
  });
});
