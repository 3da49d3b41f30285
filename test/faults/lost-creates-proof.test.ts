// Which object a lost create may take, when siblings, rivals, late requests and clocks get in the way.
import { createPrivateKey, createPublicKey } from "node:crypto";
import { describe, expect, test } from "vitest";
import { bare, cinder, networkId, nova, rootVolume, SERVER, small } from "../services/compute/servers.ts";
import { traffic } from "../services/load-balancer/listeners.ts";
import {
  cloud,
  FLOATING_IP,
  GROUP,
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
  SUBNET,
  SUBNET_ROUTE,
  show,
} from "../services/network/networking.ts";
import { uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";
import type { Json } from "../support/http.ts";
import { aToken, lookAlikesIn, TOKEN } from "../support/proof.ts";
import { isCreate, kindOf, prepare } from "./lost-creates.ts";

const once = { when: isCreate, times: 1 };
const KEYPAIR = "compute_keypair_v2";
const SERVER_GROUP = "compute_servergroup_v2";
const VOLUME = "blockstorage_volume_v3";
const start = (type, options = {}) => prepare(kindOf(type), options);
const isList = ({ method, path }) => method === "GET" && /\/(networks|ports)$/.test(path);
const methods = (d) => d.writes().map(({ method }) => method);

/** Answers the first create with 504, and performs it once `when` is met. */
function landLate(d, http, path, when) {
  const late = { id: "" };
  let first: Json;
  d.inject({ ...once, before: (request) => (first = request), respond: { status: 504 } });
  const before = async () => {
    const version = first.headers["openstack-api-version"];
    const reply = await http.post(path, first.body, version ? { "openstack-api-version": version } : {});
    const made: Json = Object.values(reply)[0];
    late.id = made.id ?? made.port_id;
  };
  d.inject({ when: (request) => first !== undefined && when(request), times: 1, before });
  return late;
}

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

describe("a request that lands late", () => {
  test("is found by a later look", async () => {
    const { d, it, config, added } = await start(NETWORK);
    let looks = 0;
    const late = landLate(d, neutron, "networks", (request) => isList(request) && ++looks === 2);
    expect([(await it.apply(config)).id, await added()]).toEqual([late.id, 1]);
  });

  test.for([
    [SUBNET, "network", "subnets"],
    [NETWORK, "network", "networks"],
    [PORT, "network", "ports", true],
    [VOLUME, "volume", "volumes"],
    [SERVER, "compute", "servers"],
    ["lb_pool_v2", "load-balancer", "lbaas/pools"],
  ] as const)("just before the repeat leaves one %s", async ([type, service, path, inOneRun]) => {
    const { d, it, config, added, listed } = await start(type, { inOneRun });
    const late = landLate(d, cloud.http(service), path, isCreate);
    expect(await it.tryApply(config)).toEqual({ errors: [], warnings: [] });
    expect([late.id !== "", await added()]).toEqual([true, 1]);
    expect(JSON.stringify(await listed())).not.toMatch(TOKEN);
    await it.settles(config);
  });

  test("leaves no disk of the server that it made", async () => {
    const d = await driver();
    const count = async () => (await cinder.get("volumes")).volumes.length;
    const before = await count();
    landLate(d, nova, "servers", isCreate);
    await d.create(SERVER, { ...bare, block_device: [rootVolume] });
    await expect.poll(count).toBe(before + 1);
  });

  describe("for a server's second NIC", () => {
    const two = { ...small, network: [{ uuid: networkId }, { uuid: networkId }] };
    const nicsOf = async ({ id }) => (await nova.get(`servers/${id}/os-interface`)).interfaceAttachments;
    const begin = async () => {
      const d = await driver();
      return { d, it: (await (await driver()).create(SERVER, small)).in(d) };
    };

    test("leaves two NICs", async () => {
      const { d, it } = await begin();
      landLate(d, nova, `servers/${it.id}/os-interface`, isCreate);
      await it.updates(two);
      expect(await nicsOf(it)).toHaveLength(2);
    });

    test("is told of where Nova takes no tag", async () => {
      const { d, it } = await begin();
      const tooNew = { status: 406, body: { computeFault: { code: 406, message: "Version 2.70 is not supported" } } };
      d.inject({ when: ({ headers }) => headers["openstack-api-version"] === "compute 2.70", respond: tooNew });
      const late = landLate(d, nova, `servers/${it.id}/os-interface`, isCreate);
      expect(await it.tryApply(two)).toEqual({ errors: [], warnings: [expect.stringContaining(late.id)] });
    });
  });

  test("is named in a warning, and not deleted, where there is no proof", async () => {
    const { d, it, config, added } = await start(SERVER_GROUP);
    const late = landLate(d, nova, "os-server-groups", isCreate);
    const { errors, warnings } = await it.tryApply(config);
    expect([errors, warnings, await added()]).toEqual([[], [expect.stringContaining(late.id)], 2]);
  });

  test("is warned of, with its token, while it has not landed", async () => {
    const { d, it, config } = await start(NETWORK);
    d.inject({ ...once, reset: true });
    const { warnings } = await it.tryApply(config);
    expect(warnings).toEqual([expect.stringContaining(TOKEN.exec(d.writes()[0].body.network.description)?.[0] ?? "?")]);
  });
});

describe("the token", () => {
  test.for(["", "a note", "é".repeat(255)])("is gone, and the description is whole: %#", async (description) => {
    const d = await driver();
    const { id, state } = await d.create(NETWORK, { description });
    expect([...d.writes()[0].body.network.description].length).toBeLessThanOrEqual(255);
    expect([(await show("networks", id)).description, state.description]).toEqual([description, description]);
  });

  test("does not hide that a description is too long", async () => {
    const { it, added } = await start(NETWORK);
    const { errors } = await it.tryApply({ description: "x".repeat(256) });
    expect([errors.length, await added()]).toEqual([1, 0]);
    expect(errors[0]).not.toMatch(TOKEN);
  });

  test("is left out for a service that refuses its field", async () => {
    const { d, it, config } = await start(NETWORK);
    const respond = refusal(400, "HTTPBadRequest", "Unrecognized attribute(s) 'description'");
    d.inject({ when: ({ body }) => body?.network?.description !== undefined, respond });
    await (await it.apply(config)).settles(config);
    expect(methods(d)).toEqual(["POST", "POST"]);
  });

  test("that cannot be removed is a warning, and the next apply removes it", async () => {
    const { d, it, config } = await start(NETWORK);
    const lift = d.inject({ method: "PUT", respond: refusal(403, "PolicyNotAuthorized") });
    expect(await it.tryApply(config)).toEqual({ errors: [], warnings: [expect.stringMatching(TOKEN)] });
    expect([it.tainted, it.state.description, (await show("networks", it.id)).description]).toEqual([
      false,
      "",
      aToken,
    ]);
    lift();
    await it.updates(config);
    expect((await show("networks", it.id)).description).toBe("");
  });

  test("is removed also when the rest of the create fails", async () => {
    const d = await driver();
    const it = d.resource(GROUP);
    d.inject({ path: /tags$/, respond: refusal(403, "PolicyNotAuthorized") });
    await it.tryApply({ name: "g", tags: ["a"] });
    expect([it.tainted, (await show("security-groups", it.id)).description]).toEqual([true, ""]);
  });

  test("leaves a floating IP on the address that it was bound to", async () => {
    const first = await driver();
    const { network_id, subnet_id } = await routedLan(first);
    const fixed_ip = ["10.0.0.8", "10.0.0.9"].map((ip_address) => ({ subnet_id, ip_address }));
    const config = {
      pool: "public",
      port_id: (await first.create(PORT, { network_id, fixed_ip })).id,
      fixed_ip: "10.0.0.9",
    };
    const { id } = await (await driver()).create(FLOATING_IP, config);
    expect(await show("floatingips", id)).toMatchObject({ description: "", fixed_ip_address: "10.0.0.9" });
  });

  test.for([false, true])("of members is added and removed in one write each (reply lost: %s)", async (lost) => {
    const { pool_id } = (await traffic()).configs.lb_monitor_v2;
    const d = await driver();
    if (lost) d.inject({ method: "PUT", times: 1, loseReply: "reset" });
    const configs = [1, 2, 3].map((n) => ({ pool_id, address: `10.62.0.${n}`, protocol_port: 80, weight: n }));
    const all = await Promise.all(configs.map((config) => d.create("lb_member_v2", config)));
    for (const [index, member] of all.entries()) await member.settles(configs[index]);
    expect(lost ? methods(d).filter((method) => method !== "PUT") : methods(d)).toEqual(lost ? [] : ["PUT", "PUT"]);
  });
});

describe("a generated secret", () => {
  test("of a key pair is in Nova's form, and outlives a lost reply", async () => {
    const d = await driver();
    d.inject({ ...once, loseReply: "reset" });
    const { id, state } = await d.create(KEYPAIR, { name: uniqueName() });
    expect(methods(d)).toEqual(["POST"]);
    expect(state.private_key).toMatch(/^-----BEGIN RSA PRIVATE KEY-----\n/);
    expect(createPrivateKey(state.private_key).asymmetricKeyDetails?.modulusLength).toBe(2048);
    expect(JSON.stringify(d.writes())).not.toContain("PRIVATE KEY");
    const modulus = Buffer.from(createPublicKey(state.private_key).export({ format: "jwk" }).n, "base64url");
    const [type, blob] = (await nova.get(`os-keypairs/${id}`)).keypair.public_key.split(" ");
    const head = Buffer.from("000000077373682d727361000000030100010000010100", "hex");
    expect([type, Buffer.from(blob, "base64")]).toEqual(["ssh-rsa", Buffer.concat([head, modulus])]);
  });

  test("of an application credential logs in after a lost reply", async () => {
    const d = await driver();
    d.inject({ ...once, loseReply: "reset" });
    const { id, state } = await d.create("identity_application_credential_v3", { name: uniqueName() });
    expect([methods(d), state.secret]).toEqual([["POST"], expect.stringMatching(/^[\w-]{86}$/)]);
    const provider = { application_credential_id: id, application_credential_secret: state.secret };
    await (await driver({ provider })).create(NETWORK, {});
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
