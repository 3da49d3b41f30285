import { describe, expect, test } from "vitest";
import { uniqueName } from "../../support/cloud.ts";
import { driver } from "../../support/driver.ts";
import { cloud, lan, neutron, newGroup } from "../network/networking.ts";

const [LB, POOL, MEMBER, MEMBERS] = ["loadbalancer", "pool", "member", "members"].map((kind) => `lb_${kind}_v2`);
const octavia = cloud.http("load-balancer");
const service = "load-balancer";
const fault = (status, faultstring) => ({ status, body: { faultcode: "Client", faultstring, debuginfo: null } });
const show = async (id) => (await octavia.find(`lbaas/loadbalancers/${id}`))?.loadbalancer;
const membersOf = async (pool) => (await octavia.get(`lbaas/pools/${pool.id}/members`)).members;
const portGroups = async (lb) => (await neutron.get(`ports/${lb.state.vip_port_id}`)).port.security_groups;

async function stack() {
  const d = await driver();
  const lbConfig = { vip_subnet_id: (await lan(d)).subnet_id };
  const lb = await d.create(LB, lbConfig);
  const poolConfig = { loadbalancer_id: lb.id, protocol: "HTTP", lb_method: "ROUND_ROBIN" };
  const pool = await d.create(POOL, poolConfig);
  const at = (protocol_port) => ({ pool_id: pool.id, address: "10.0.0.50", protocol_port });
  const configs = {
    [LB]: lbConfig,
    [POOL]: poolConfig,
    [MEMBER]: at(80),
    [MEMBERS]: { pool_id: pool.id, member: [{ address: "10.0.0.50", protocol_port: 80 }] },
  };
  const breakDown = () => d.sandbox.patch("loadbalancers", lb.id, { provisioning_status: "ERROR" });
  d.mark();
  return { d, lb, pool, at, configs, breakDown };
}

describe.each([LB, POOL, MEMBER, MEMBERS])("%s", (type) => {
  test("keeps its id when the wait after the create fails", async () => {
    const { d, configs } = await stack();
    const heal = d.inject({ service, method: "GET", when: () => d.writes().length > 0, respond: fault(403, "No.") });
    const subject = d.resource(type);
    expect((await subject.tryApply(configs[type])).errors).toEqual([expect.stringContaining("Cannot finish")]);
    expect(subject.tainted).toBe(true);
    heal();
    const { id } = subject;
    await subject.destroy();
    if (type === MEMBERS) expect(await membersOf({ id })).toEqual([]);
    else
      await expect(d.import(type, type === MEMBER ? `${configs[type].pool_id}/${id}` : id)).rejects.toThrow("no such");
  });

  test("is imported without a change", async () => {
    const { d, pool, configs } = await stack();
    const { id } = await d.create(type, configs[type]);
    await (await d.import(type, type === MEMBER ? `${pool.id}/${id}` : id)).settles(configs[type]);
  });
});

describe.each([LB, POOL, MEMBER])("%s", (type) => {
  test("outlasts a replica that does not know it yet", async () => {
    const { d, lb, pool, configs } = await stack();
    const when = ({ path }) => /-\w{12}$/.test(path) && ![lb.id, pool.id].some((id) => path.endsWith(id));
    d.inject({ service, method: "GET", when, times: 2, respond: fault(404, "Not found.") });
    await (await d.create(type, configs[type])).settles(configs[type]);
    expect(d.requests().filter(({ status }) => status === 404)).toHaveLength(2);
    expect(d.writes()).toHaveLength(1);
  });

  test("is not created twice when the reply is lost", async () => {
    const { d, configs } = await stack();
    d.inject({ service, method: "POST", loseReply: "reset" });
    await (await d.create(type, configs[type])).settles(configs[type]);
    expect(d.writes()).toHaveLength(1);
  });

  test("is sent as disabled, and its drift is repaired", async () => {
    const { d, configs } = await stack();
    const config = { ...configs[type], name: "ours", admin_state_up: false };
    const subject = await d.create(type, config);
    expect(Object.values(d.writes()[0].body)).toMatchObject([{ admin_state_up: false }]);
    d.sandbox.patch(`${type.split("_")[1]}s`, subject.id, { name: "theirs" });
    expect((await subject.updates(config)).changed).toEqual(["name"]);
  });
});

describe("the queue", () => {
  test("twenty members are added in one write", async () => {
    const { d, lb, pool, at } = await stack();
    await Promise.all(Array.from({ length: 20 }, (_, index) => d.create(MEMBER, at(index + 1))));
    expect(await membersOf(pool)).toHaveLength(20);
    expect(d.writes().map(({ status }) => status)).toEqual([202]);
    expect((await show(lb.id)).provisioning_status).toBe("ACTIVE");
  }, 60_000);

  test("another writer's lock is waited out, and a duplicate is tried only once more", async () => {
    const { d, lb, at } = await stack();
    const respond = fault(409, `Load Balancer ${lb.id} is immutable and cannot be updated.`);
    d.inject({ service, method: "POST", times: 2, respond });
    await d.create(MEMBER, at(80));
    expect((await d.resource(MEMBER).tryApply(at(80))).errors.join()).toContain("already using");
    expect(d.writes().map(({ status }) => status)).toEqual([409, 409, 201, 409, 409]);
  });

  test("ERROR fails every waiter, and those that were created keep their ids", async () => {
    const { d, lb, at } = await stack();
    const rewrite = (reply) => void Object.assign(reply.loadbalancer, { provisioning_status: "ERROR" });
    d.inject({ service, path: new RegExp(`${lb.id}$`), when: () => d.writes().length > 0, rewrite });
    const waiters = [1, 2, 3, 4].map(() => d.resource(MEMBER));
    const reports = await Promise.all(waiters.map((each, index) => each.tryApply(at(index + 1))));
    for (const { errors } of reports) expect(errors.join()).toContain(`${lb.id} is in status ERROR`);
    expect(waiters.filter((each) => each.tainted)).toHaveLength(4);
    expect(d.writes()).toHaveLength(1);
  });

  test("a writer's timeout holds while it stands in the queue", async () => {
    const { d, lb, at } = await stack();
    d.sandbox.patch("loadbalancers", lb.id, { provisioning_status: "PENDING_UPDATE" });
    const first = d.create(MEMBER, at(1));
    await expect.poll(() => d.requests().some(({ path }) => path.endsWith(lb.id))).toBe(true);
    const { errors } = await d.resource(MEMBER).tryApply({ ...at(2), timeouts: { create: "1s" } });
    expect(errors.join()).toContain(`Timed out waiting for earlier changes to the load balancer ${lb.id}`);
    d.sandbox.patch("loadbalancers", lb.id, { provisioning_status: "ACTIVE" });
    await first;
    expect(d.writes()).toHaveLength(1);
  });
});

describe("a load balancer in ERROR", () => {
  test("warns on refresh, and is destroyed with all that it holds", async () => {
    const { d, lb, pool, configs, breakDown } = await stack();
    const all = await d.create(MEMBERS, configs[MEMBERS]);
    breakDown();
    expect((await lb.refresh()).warnings.join()).toContain("ERROR");
    const { id } = lb;
    for (const each of [all, pool, lb]) await each.destroy();
    expect(await show(id)).toBeUndefined();
  });

  test("stays when one child is destroyed, and the user hears that the child lives", async () => {
    const { d, pool, at, breakDown } = await stack();
    const member = await d.create(MEMBER, at(80));
    const { id } = member;
    breakDown();
    d.mark();
    expect(await member.tryDestroy()).toEqual({
      errors: [],
      warnings: [expect.stringContaining(`${id} was NOT deleted`)],
    });
    expect(d.writes()).toEqual([]);
    expect(await membersOf(pool)).toHaveLength(1);
  });

  test("a healthy one never takes others' children with it", async () => {
    const { lb } = await stack();
    expect((await lb.tryDestroy()).errors.join()).toContain("has children");
    expect((await show(lb.id)).pools).toHaveLength(1);
  });
});

describe("security groups", () => {
  const withoutVipGroups = { service, method: "GET", rewrite: (reply) => void delete reply.loadbalancer?.vip_sg_ids };

  test("go through Octavia; omitting them keeps them, and [] takes them off", async () => {
    const { d, lb, configs } = await stack();
    const group = await newGroup(d);
    await lb.settles({ ...configs[LB], security_group_ids: [] });
    await lb.updates({ ...configs[LB], security_group_ids: [group] });
    expect((await show(lb.id)).vip_sg_ids).toEqual([group]);
    await lb.settles(configs[LB]);
    await lb.updates({ ...configs[LB], security_group_ids: [] });
    expect(await portGroups(lb)).not.toContain(group);
  });

  test.each([
    ["Octavia", false],
    ["the VIP port alone", true],
  ])("held by %s, they are all that the port has, also after another update", async (_, byUpstream) => {
    const { d, lb, configs } = await stack();
    const security_group_ids = [await newGroup(d)];
    if (byUpstream)
      await neutron.put(`ports/${lb.state.vip_port_id}`, { port: { security_groups: security_group_ids } });
    for (const more of [{ security_group_ids }, { security_group_ids, name: "stated" }, { name: "omitted" }]) {
      await lb.apply({ ...configs[LB], ...more });
      expect(await portGroups(lb)).toEqual(security_group_ids);
    }
  });

  test("a new load balancer with [] keeps Octavia's own group", async () => {
    const { d, configs } = await stack();
    const config = { ...configs[LB], security_group_ids: [] };
    await (await d.create(LB, config)).settles(config);
    expect(d.writes()).toHaveLength(1);
  });

  test("go on the VIP port of an older Octavia, and that state plans nothing on a newer one", async () => {
    const { d, configs } = await stack();
    const config = { ...configs[LB], security_group_ids: [await newGroup(d)] };
    const upgrade = d.inject(withoutVipGroups);
    const lb = await d.create(LB, config);
    expect(await portGroups(lb)).toEqual(config.security_group_ids);
    upgrade();
    await d.open(LB, lb.state).settles(config);
  });
});

describe("members", () => {
  test("a weight of 0 is sent, and no weight is left to Octavia", async () => {
    const { d, pool, at } = await stack();
    await d.create(MEMBER, { ...at(1), weight: 0 });
    await (await d.create(MEMBER, at(2))).settles(at(2));
    expect((await membersOf(pool)).map(({ weight }) => weight).sort()).toEqual([0, 1]);
  });

  test("a list removes a stranger, keeps its own members' ids, and refuses a duplicate", async () => {
    const { d, pool, at, configs } = await stack();
    const all = await d.create(MEMBERS, configs[MEMBERS]);
    const [ours] = all.state.member;
    await d.create(MEMBER, at(81));
    await all.updates(configs[MEMBERS]);
    expect(await membersOf(pool)).toMatchObject([{ id: ours.id }]);
    const [block] = configs[MEMBERS].member;
    const { errors } = await all.tryPlan({ pool_id: pool.id, member: [block, { ...block, name: "again" }] });
    expect(errors.join()).toContain("10.0.0.50 port 80 twice");
  });
});

test("an empty alpn_protocols turns ALPN off, in a new pool and in an old one", async () => {
  const { d, configs } = await stack();
  const config = { ...configs[POOL], tls_enabled: true };
  const none = { ...config, alpn_protocols: [] };
  const [old, fresh] = [await d.create(POOL, config), await d.create(POOL, none)];
  expect(old.state.alpn_protocols).toContain("h2");
  await old.updates(none);
  for (const it of [old, fresh]) {
    expect((await octavia.get(`lbaas/pools/${it.id}`)).pool.alpn_protocols).toBeNull();
    for (const each of [none, config]) await it.settles(each);
  }
});

test("a pool's CA and revocation list are sent, and cleared with null", async () => {
  const { d, configs } = await stack();
  const plain = { ...configs[POOL], tls_enabled: true };
  const refs = { ca_tls_container_ref: "https://keys.example/ca", crl_container_ref: "https://keys.example/crl" };
  await (await d.create(POOL, { ...plain, ...refs })).updates(plain);
  expect(d.writes().map(({ body }) => body.pool)).toEqual([
    expect.objectContaining(refs),
    { ca_tls_container_ref: null, crl_container_ref: null },
  ]);
});

test("an imported default pool fits a configuration that names either parent", async () => {
  const { d, lb, configs } = await stack();
  const body = { listener: { loadbalancer_id: lb.id, protocol: "HTTP", protocol_port: 80 } };
  const listener_id = (await octavia.post("lbaas/listeners", body)).listener.id;
  const byListener = { ...configs[POOL], loadbalancer_id: null, listener_id };
  const { id } = await d.create(POOL, byListener);
  for (const config of [byListener, configs[POOL]]) await (await d.import(POOL, id)).settles(config);
  // With both in the state, upstream would replace the pool whichever the configuration names.
  const it = await d.import(POOL, id);
  expect(it.state).toMatchObject({ listener_id, loadbalancer_id: null });
  await it.updates({ ...configs[POOL], name: "renamed" });
  expect((await it.plan({ ...configs[POOL], loadbalancer_id: "another" })).action).toBe("replace");
  const alone = await d.create(POOL, configs[POOL]);
  expect((await d.import(POOL, alone.id)).state).toMatchObject({ listener_id: null, loadbalancer_id: lb.id });
});

test("a load balancer is found by each kind of tag filter", async () => {
  const { d, configs } = await stack();
  const name = uniqueName();
  const one = await d.create(LB, { ...configs[LB], name, tags: ["a,b", "c"] });
  const other = await d.create(LB, { ...configs[LB], name, tags: ["c"] });
  const find = async (filter) => (await d.data(LB, { name, ...filter })).id;
  expect(await find({ tags: ["a,b", "c"] })).toBe(one.id);
  expect(await find({ tags_any: ["a,b", "z"] })).toBe(one.id);
  expect(await find({ tags_not: ["a,b", "c"] })).toBe(other.id);
  expect(await find({ tags_not_any: ["a,b", "z"] })).toBe(other.id);
  await expect(find({})).rejects.toThrow("More than one");
});
