import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Account } from "../../src/cloud/account.ts";
import { networkId, SERVER, small } from "../services/compute/servers.ts";
import {
  FLOATING_IP,
  lan,
  NETWORK,
  neutron,
  newGroup,
  PORT,
  ROUTE,
  RULE,
  refusal,
  route,
  routedLan,
  SUBNET_ROUTE,
  show,
} from "../services/network/networking.ts";
import { uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";
import type { Json } from "../support/http.ts";
import { lookAlikesIn, TOKEN } from "../support/proof.ts";
import { scriptedCloud } from "../support/scripted-cloud.ts";
import { isCreate } from "./lost-creates.ts";
import { isList, KEYPAIR, methods, once, SERVER_GROUP, start, VOLUME } from "./proof-support.ts";

describe("siblings", () => {
  test.for([
    [PORT, false],
    [PORT, true],
    [VOLUME, false],
    [SERVER, false],
    [FLOATING_IP, false],
  ] as const)("ten of %s each end with their own (parent of this run: %s)", async ([type, inOneRun]) => {
    const { d, config, added } = await start(type, { inOneRun });
    d.inject({ when: isCreate, skip: 1, times: 2, reset: true });
    d.inject({ when: isCreate, skip: 1, times: 4, loseReply: 502 });
    const all = await Promise.all(Array.from({ length: 10 }, () => d.create(type, config)));
    expect([new Set(all.map(({ id }) => id)).size, await added()]).toEqual([10, 10]);
    expect(methods(d).includes("PUT")).toBe(!inOneRun);
  });

  test("without proof, one that never arrived is not held up by its namesakes", async () => {
    const { d, config, added } = await start(SERVER_GROUP);
    d.inject({ when: isCreate, skip: 1, times: 2, reset: true });
    const all = await Promise.all(Array.from({ length: 5 }, () => d.create(SERVER_GROUP, config)));
    expect([new Set(all.map(({ id }) => id)).size, await added()]).toEqual([5, 5]);
  });

  test("the object of one whose reply is still on its way is not taken", async () => {
    const { d, config, added } = await start(PORT, { inOneRun: true });
    const looked = () => d.requests().some((each) => isList(each) && each.query.has("network_id") && each.status);
    d.inject({ ...once, reset: true });
    d.inject({ ...once, after: () => expect.poll(looked).toBe(true) });
    const [one, other] = await Promise.all([d.create(PORT, config), d.create(PORT, config)]);
    expect([one.id === other.id, await added()]).toEqual([false, 2]);
  });

  test("one that asks for less leaves alone the object of one that asks for more", async () => {
    const d = await driver();
    const { network_id, subnet_id } = await lan(d);
    const pinned = { network_id, fixed_ip: [{ subnet_id, ip_address: "10.0.0.77" }] };
    d.inject({ when: isCreate, times: 2, loseReply: "reset" });
    const [plain, fixed] = await Promise.all([d.create(PORT, { network_id }), d.create(PORT, pinned)]);
    expect(fixed.state.all_fixed_ips).toEqual(["10.0.0.77"]);
    expect(plain.id).not.toBe(fixed.id);
  });

  test("two that differ only in what no list shows are never swapped", async () => {
    const d = await driver();
    const made = {};
    const after = ({ body }, { server }) => Object.assign(made, { [atob(body.server.user_data)]: server.id });
    d.inject({ when: isCreate, after, loseReply: "reset" });
    const [a, b] = await Promise.all(["a!", "b!"].map((user_data) => d.create(SERVER, { ...small, user_data })));
    expect(made).toEqual({ "a!": a.id, "b!": b.id });
  });
});

describe("rivals", () => {
  test.for([
    ["on another network", async (d) => ({ network: [{ uuid: (await lan(d)).network_id }] })],
    ["with other user data", async () => ({ user_data: "theirs!" })],
  ] as const)("a server %s is not taken", async ([, differs]) => {
    const { d, it, config, added } = await start(SERVER);
    const other = await driver();
    const [rival, theirs] = [other.resource(SERVER), { ...config, ...(await differs(other)) }];
    d.inject({ ...once, before: () => rival.apply(theirs), reset: true });
    await (await it.apply(config)).settles(config);
    await it.destroy();
    await rival.settles(theirs);
    expect(await added()).toBe(1);
  });

  test("a twin that a rival makes while the reply is lost is told from ours", async () => {
    const { d, it, config, added } = await start(NETWORK);
    const rival = (await driver()).resource(NETWORK);
    let ours = "";
    const after = (_, { network }) => {
      ours = network.id;
      return rival.apply(config);
    };
    d.inject({ ...once, after, loseReply: 504 });
    expect([(await it.apply(config)).id, await added()]).toEqual([ours, 2]);
  });

  test.for([KEYPAIR, "identity_application_credential_v3"])("the second %s of a name exists already", async (type) => {
    const [d, config] = [await driver(), { name: uniqueName() }];
    const rival = (await driver()).resource(type);
    d.inject({ ...once, before: () => rival.apply(config), reset: true });
    expect((await d.resource(type).tryApply(config)).errors.join()).toMatch(/409.*(already exists|duplicate)/is);
    expect(methods(d)).not.toContain("DELETE");
    await rival.settles(config);
  });

  test("another project's port on our new network is not taken", async () => {
    const d = await driver({ user: "admin" });
    const network_id = (await d.create(NETWORK, { shared: true })).id;
    let theirs: Json;
    d.inject({ ...once, before: async ({ body }) => (theirs = await neutron.post("ports", body)), reset: true });
    expect((await d.create(PORT, { network_id })).id).not.toBe(theirs.port.id);
  });

  test("a port that a service makes on our new network is not taken", async () => {
    const { d, it, config } = await start(PORT, { inOneRun: true });
    d.inject({ ...once, before: () => neutron.post("ports", { port: { ...config, device_id: "vm" } }), reset: true });
    expect((await it.apply(config)).state.device_id).toBeFalsy();
  });

  test("a new group's default rule is not taken", async () => {
    const d = await driver();
    const config = { security_group_id: await newGroup(d), direction: "egress", ethertype: "IPv4" };
    d.inject({ ...once, reset: true });
    expect((await d.resource(RULE).tryApply(config)).errors.join()).toContain("SecurityGroupRuleExists");
  });

  test("a new server's first NIC is not taken for an attachment", async () => {
    const d = await driver();
    const { id: instance_id, state } = await d.create(SERVER, small);
    d.inject({ ...once, reset: true });
    const nic = await d.create("compute_interface_attach_v2", { instance_id, network_id: networkId });
    expect(nic.state.port_id).not.toBe(state.network[0].port);
  });

  test.for([ROUTE, SUBNET_ROUTE])("the same %s of a rival is named, and stays the rival's", async (type) => {
    const { router_id, subnet_id } = await routedLan(await driver());
    const config = { ...(type === ROUTE ? { router_id } : { subnet_id }), ...route(1) };
    const [d, rival] = [await driver(), (await driver()).resource(type)];
    d.inject({ method: "PUT", times: 1, before: () => rival.apply(config), reset: true });
    expect(lookAlikesIn((await d.resource(type).tryApply(config)).errors.join())).toEqual([rival.id]);
  });

  test("a key pair that a rival makes after our delete outlives the lost reply", async () => {
    const [d, config] = [await driver(), { name: uniqueName() }];
    const [ours, rival] = [await d.create(KEYPAIR, config), (await driver()).resource(KEYPAIR)];
    d.inject({ method: "DELETE", times: 1, after: () => rival.apply(config), loseReply: "reset" });
    await ours.destroy();
    await rival.settles(config);
  });
});

test.each([
  { protocol: "tcp", port_range_min: 1, port_range_max: 65535 },
  { protocol: "icmp", ethertype: "IPv6", remote_ip_prefix: "2001:DB8:0::1/64" },
  { remote_ip_prefix: "10.1.2.3" },
])("a rule is found although Neutron respells %j", async (extra) => {
  const { d, it, config, added } = await start(RULE, { inOneRun: true });
  d.inject({ ...once, loseReply: "reset" });
  await it.apply({ ...config, ...extra });
  expect(await added()).toBe(1);
});

test.each([5000, -3_600_000])("a proxy whose Date is %i ms off changes nothing", async (skew) => {
  const { d, it, config, added, listed } = await start(VOLUME);
  const headers = { date: new Date(Date.now() + skew).toUTCString() };
  const body = {};
  const after = async () => Object.assign(body, { volumes: await listed() });
  d.inject({ ...once, after, loseReply: { status: 504, headers } });
  const isOurLook = (request) => request.headers["user-agent"] === "stackwright";
  d.inject({ path: /volumes\/detail$/, when: isOurLook, respond: { status: 200, body, headers } });
  await it.apply(config);
  expect([await added(), methods(d)]).toEqual([1, ["POST", "PUT"]]);
});

describe("a 503", () => {
  test("of a proxy that has passed the request on leaves one server", async () => {
    const { d, it, config, added } = await start(SERVER);
    d.inject({ ...once, loseReply: { status: 503, body: { error: { code: 503, message: "No healthy upstream" } } } });
    await it.apply(config);
    expect(await added()).toBe(1);
  });

  test("of the service itself is repeated with no search", async () => {
    const { d, it, config } = await start(NETWORK);
    const respond = { ...refusal(503, "ServiceUnavailable"), headers: { "x-openstack-request-id": "req-1" } };
    d.inject({ ...once, respond });
    await it.apply(config);
    expect(d.requests().filter(isList)).toEqual([]);
  });

  test("is waited out however often it comes", async () => {
    const { d, it, config, added } = await start(NETWORK);
    d.inject({ when: isCreate, times: 8, respond: { status: 503 } });
    await it.apply(config);
    expect(await added()).toBe(1);
  });
});

test("an interrupt still saves the id, and removes the token", async () => {
  const { d, it, config } = await start(NETWORK);
  d.inject({ ...once, after: () => d.stop(), loseReply: "reset" });
  await it.tryApply(config);
  expect(await show("networks", it.id)).toMatchObject({ ...config, description: "" });
});

test("a create that keeps getting lost gives up", async () => {
  const { d, it, config } = await start(NETWORK);
  d.inject({ when: isCreate, respond: { status: 502 } });
  expect((await it.tryApply(config)).errors.join()).toMatch(/may exist.*import/s);
  expect(d.writes()).toHaveLength(5);
});

test("a create that may not search is not repeated, and names its token", async () => {
  const { d, it, config } = await start(NETWORK);
  d.inject({ when: isList, respond: refusal(403, "PolicyNotAuthorized") });
  d.inject({ ...once, loseReply: "reset" });
  expect((await it.tryApply(config)).errors).toEqual([expect.stringMatching(TOKEN)]);
  expect(methods(d)).toEqual(["POST"]);
});

test("a replica's denial of a parent is outwaited only if this run has just made the parent", async () => {
  const d = await driver();
  const config = { network_id: (await d.create(NETWORK, {})).id };
  const denial = { ...once, respond: refusal(404, "NetworkNotFound") };
  d.inject(denial);
  await d.create(PORT, config);
  d.inject(denial);
  expect((await (await driver()).resource(PORT).tryApply(config)).errors.join()).toContain("NetworkNotFound");
});

test("a router that this run made proves its interface on an older subnet", async () => {
  const [earlier, d] = [await driver(), await driver()];
  const network_id = (await earlier.create("networking_network_v2", {})).id;
  const subnet_id = (await earlier.create("networking_subnet_v2", { network_id, cidr: "10.44.0.0/24" })).id;
  const router_id = (await d.create("networking_router_v2", {})).id;
  d.inject({ path: /add_router_interface$/, times: 1, loseReply: "reset" });
  const made = await d.create("networking_router_interface_v2", { router_id, subnet_id });
  await made.settles({ router_id, subnet_id });
});

test("a slow list before the create does not cost the proof", async () => {
  const d = await driver();
  const network_id = (await d.create("networking_network_v2", {})).id;
  const subnet_id = (await d.create("networking_subnet_v2", { network_id, cidr: "10.45.0.0/24" })).id;
  const router_id = (await d.create("networking_router_v2", {})).id;
  const { now } = Date;
  const clock = vi.spyOn(Date, "now");
  onTestFinished(() => clock.mockRestore());
  const before = () => void clock.mockImplementation(() => now() + 25_000);
  d.inject({ method: "GET", path: /\/ports$/, times: 1, before, respond: { status: 503, body: {} } });
  d.inject({ path: /add_router_interface$/, times: 1, loseReply: 504 });
  const made = await d.create("networking_router_interface_v2", { router_id, subnet_id });
  await made.settles({ router_id, subnet_id });
});

test("a time limit need not be whole milliseconds", async () => {
  const connection = await (await scriptedCloud()).open();
  const { deadline } = new Account(connection).begin(undefined, 60_000).withTimeout(1000.5);
  expect(deadline.signal?.aborted).toBe(false);
});
