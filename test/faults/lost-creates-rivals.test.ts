// Which object a lost create may take, when siblings, strangers and clocks get in the way.
import { createPublicKey } from "node:crypto";
import { describe, expect, test } from "vitest";
import { uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";
import type { Json } from "../support/http.ts";
import { isCreate, kindOf, prepare } from "./lost-creates.ts";
import { lan, NETWORK, neutron, newGroup, operator, PORT, RULE, refusal, SUBNET, show } from "./networking.ts";
import { nova, SERVER, small } from "./servers.ts";

const once = { when: isCreate, times: 1 };
const KEYPAIR = "compute_keypair_v2";
const VOLUME = "blockstorage_volume_v3";
const start = (type) => prepare(kindOf(type));
const isList = ({ method, path }) => method === "GET" && /\/(networks|ports)$/.test(path);

/** Answers the first create with 504, and performs it once `when` is met. */
function landLate(d, http, path, when) {
  const late = { id: "" };
  let body: Json;
  d.inject({ ...once, before: (request) => (body = request.body), respond: { status: 504 } });
  const before = async () => (late.id = (Object.values(await http.post(path, body))[0] as { id: string }).id);
  d.inject({ when: (request) => body !== undefined && when(request), times: 1, before });
  return late;
}

describe("siblings", () => {
  test.each([PORT, VOLUME, SERVER, "networking_floatingip_v2", "compute_servergroup_v2"])(
    "ten of %s each end with their own",
    async (type) => {
      const { d, config, added } = await start(type);
      d.inject({ when: isCreate, skip: 1, times: 2, reset: true });
      d.inject({ when: isCreate, skip: 1, times: 4, loseReply: 502 });
      const all = await Promise.all(Array.from({ length: 10 }, () => d.create(type, config)));
      expect([new Set(all.map(({ id }) => id)).size, await added()]).toEqual([10, 10]);
    },
  );

  test("the object of one whose reply is still on its way is not taken", async () => {
    const { d, config, added } = await start(PORT);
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
    let performed = 0;
    const after = () => expect.poll(() => performed).toBe(2);
    d.inject({ when: isCreate, after, loseReply: "reset" });
    d.inject({ when: isCreate, after: () => performed++ });
    const reports = await Promise.all(
      ["a", "b"].map((user_data) => d.resource(SERVER).tryApply({ ...small, user_data })),
    );
    for (const { errors } of reports) expect(errors).toEqual([expect.stringContaining("Candidates")]);
  });
});

describe("strangers", () => {
  test("a twin made at the same time cannot be told apart, so both are named", async () => {
    const { d, it, config } = await start(NETWORK);
    const ids = [];
    const after = async ({ body }, reply) =>
      ids.push(reply.network.id, (await neutron.post("networks", body)).network.id);
    d.inject({ ...once, after, loseReply: 504 });
    const [error] = (await it.tryApply(config)).errors;
    for (const text of [...ids, `tofu import openstack_${NETWORK}.<name>`]) expect(error).toContain(text);
    expect([ids.length, it.state]).toEqual([2, undefined]);
  });

  test("another project's twin is not taken", async () => {
    const d = await driver({ user: "admin" });
    let theirs: Json;
    d.inject({ ...once, before: async ({ body }) => (theirs = await neutron.post("networks", body)), reset: true });
    expect((await d.create(NETWORK, { name: "n" })).id).not.toBe(theirs.network.id);
  });

  test("a port that a service makes on the network is not taken", async () => {
    const { d, it, config } = await start(PORT);
    d.inject({ ...once, before: () => neutron.post("ports", { port: { ...config, device_id: "vm" } }), reset: true });
    expect((await it.apply(config)).state.device_id).toBeFalsy();
  });

  test("a group's default rule is not taken", async () => {
    const d = await driver();
    await d.create(RULE, { security_group_id: await newGroup(d), direction: "ingress", ethertype: "IPv4" });
    const config = { security_group_id: await newGroup(d), direction: "egress", ethertype: "IPv4" };
    d.inject({ ...once, reset: true });
    expect((await d.resource(RULE).tryApply(config)).errors.join()).toContain("SecurityGroupRuleExists");
  });

  test("a namesake with other values is named, and no second one is made", async () => {
    const { d, it, config, added } = await start(NETWORK);
    const after = (_, { network }) => operator.put(`networks/${network.id}`, { network: { mtu: 1300 } });
    d.inject({ ...once, after, loseReply: 504 });
    expect((await it.tryApply({ ...config, mtu: 1400 })).errors.join()).toMatch(/Candidates: (\S+)\..*<name> \1/s);
    expect(await added()).toBe(1);
  });
});

test.each([
  { protocol: "tcp", port_range_min: 1, port_range_max: 65535 },
  { protocol: "icmp", ethertype: "IPv6", remote_ip_prefix: "2001:DB8:0::1/64" },
  { remote_ip_prefix: "10.1.2.3" },
])("a rule is found although Neutron respells %j", async (extra) => {
  const { d, it, config, added } = await start(RULE);
  d.inject({ ...once, loseReply: "reset" });
  await it.apply({ ...config, ...extra });
  expect(await added()).toBe(1);
});

test.each([-3_600_000, 3_600_000])("age goes by the server's clock, which is %i ms off", async (skew) => {
  const d = await driver();
  await d.create(NETWORK, {});
  const name = uniqueName();
  const at = (ago) => new Date(Date.now() + skew - ago);
  const older = (await neutron.post("networks", { network: { name } })).network;
  const networks = [{ ...older, created_at: at(60_000).toISOString().slice(0, 19) }];
  const headers = {};
  const after = (_, { network }) => {
    networks.push({ ...network, created_at: at(0).toISOString().slice(0, 19) });
    Object.assign(headers, { date: at(0).toUTCString() });
  };
  d.inject({ ...once, after, loseReply: 504 });
  d.inject({ when: isList, respond: { status: 200, body: { networks }, headers } });
  expect((await d.create(NETWORK, { name })).id).toBe(networks[1].id);
});

describe("a request that lands late", () => {
  test("is found by a later look", async () => {
    const { d, it, config, added } = await start(NETWORK);
    let looks = 0;
    const late = landLate(d, neutron, "networks", (request) => isList(request) && ++looks === 2);
    expect([(await it.apply(config)).id, await added()]).toEqual([late.id, 1]);
  });

  test.each([
    [SUBNET, "subnets"],
    [NETWORK, "networks"],
  ])("just before the repeat leaves one %s", async (type, path) => {
    const { d, it, config, added } = await start(type);
    const late = landLate(d, neutron, path, isCreate);
    expect([(await it.apply(config)).id, await added()]).toEqual([late.id, 1]);
  });

  test("is named in a warning where a delete is not immediate", async () => {
    const { d, it, config } = await start("compute_servergroup_v2");
    const late = landLate(d, nova, "os-server-groups", isCreate);
    const { errors, warnings } = await it.tryApply(config);
    expect([errors, warnings]).toEqual([[], [expect.stringContaining(late.id)]]);
  });
});

test("a generated key pair is deleted and made again, so that the state holds its private key", async () => {
  const d = await driver();
  d.inject({ ...once, loseReply: "reset" });
  const { id, state } = await d.create(KEYPAIR, { name: uniqueName() });
  expect(d.writes().map(({ method }) => method)).toEqual(["POST", "DELETE", "POST"]);
  const modulus = Buffer.from(createPublicKey(state.private_key).export({ format: "jwk" }).n, "base64url");
  const { public_key } = (await nova.get(`os-keypairs/${id}`)).keypair;
  expect(Buffer.from(public_key.split(" ")[1], "base64").includes(modulus)).toBe(true);
});

test("an older key pair of the same name is not deleted", async () => {
  const config = { name: uniqueName() };
  await (await driver()).create(KEYPAIR, config);
  const d = await driver();
  d.inject({ ...once, reset: true });
  expect((await d.resource(KEYPAIR).tryApply(config)).errors.join()).toContain("409");
  expect(d.writes().map(({ method }) => method)).toEqual(["POST", "POST"]);
});

test("a name that this run freed can be found again", async () => {
  const { d, it, config, added } = await start(KEYPAIR);
  await (await it.apply(config)).destroy();
  d.inject({ ...once, loseReply: "reset" });
  await it.apply(config);
  expect(await added()).toBe(1);
});

test("an interrupt still saves the id", async () => {
  const { d, it, config } = await start(NETWORK);
  d.inject({ ...once, after: () => d.stop(), loseReply: "reset" });
  await it.tryApply(config);
  expect(await show("networks", it.id)).toMatchObject(config);
});

test("a create that keeps getting lost gives up", async () => {
  const { d, it, config } = await start(NETWORK);
  d.inject({ when: isCreate, respond: { status: 502 } });
  expect((await it.tryApply(config)).errors.join()).toMatch(/may exist.*import/s);
  expect(d.writes()).toHaveLength(5);
});

describe("the list of what was there before", () => {
  test("is one request for ids, however many objects are made", async () => {
    const { d, config } = await start(PORT);
    await Promise.all([1, 2, 3].map(() => d.create(PORT, config)));
    await d.create(PORT, config);
    expect(
      d
        .requests()
        .filter(isList)
        .map(({ query }) => query.get("fields")),
    ).toEqual(["id"]);
  });

  test("may be forbidden, and then nothing is taken", async () => {
    const d = await driver();
    d.inject({ when: isList, times: 1, respond: refusal(403, "PolicyNotAuthorized") });
    const name = uniqueName();
    await d.create(NETWORK, { name });
    d.inject({ ...once, loseReply: "reset" });
    expect((await d.resource(NETWORK).tryApply({ name })).errors.join()).toContain("Candidates");
  });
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
