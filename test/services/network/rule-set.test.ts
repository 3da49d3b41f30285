import { describe, expect, test } from "vitest";
import { driver, UNKNOWN } from "../../support/driver.ts";
import { neutron, newGroup, RULE, refusal, show } from "./networking.ts";

const RULES = "networking_secgroup_rules_v2";
const inbound = { direction: "ingress", ethertype: "IPv4" };
const tcp = (port, more = {}) => ({ ...inbound, protocol: "tcp", port_range_min: port, port_range_max: port, ...more });
const egress = ["IPv4", "IPv6"].map((ethertype) => ({ direction: "egress", ethertype }));

async function setUp() {
  const d = await driver();
  const security_group_id = await newGroup(d);
  const rows = async () => (await show("security-groups", security_group_id)).security_group_rules;
  d.mark();
  return {
    d,
    rows,
    listing: (...rule) => ({ security_group_id, rule }),
    ports: async () => (await rows()).map((row) => row.port_range_min ?? row.direction).sort(),
    byHand: (rule) => neutron.post("security-group-rules", { security_group_rule: { security_group_id, ...rule } }),
    methods: () => d.writes().map(({ method }) => method),
  };
}

test("the first apply warns, adds in one request, then removes the rest and names it", async () => {
  const { d, listing, ports, methods } = await setUp();
  const config = listing(tcp(22), tcp(80), tcp(443));
  const set = d.resource(RULES);
  expect((await set.plan(config)).warnings.join()).toMatch(/removes every other rule.*lets nothing out/);
  expect((await set.plan(listing(...egress))).warnings.join()).not.toMatch(/lets nothing out/);
  expect((await set.tryApply(config)).warnings.join()).toContain("egress IPv6 to anywhere");
  expect(methods()).toEqual(["POST", "DELETE", "DELETE"]);
  expect(await ports()).toEqual([22, 443, 80]);
  await set.settles(config);
});

test("a rule added by hand is drift, and a change leaves unchanged rules alone", async () => {
  const { d, listing, ports, byHand, methods } = await setUp();
  const set = await d.create(RULES, listing(...egress, tcp(22), tcp(80)));
  await byHand(inbound);
  await set.updates(listing(...egress, tcp(22), tcp(80)));
  d.mark();
  await set.updates(listing(...egress, tcp(22), tcp(443)));
  expect(methods()).toEqual(["POST", "DELETE"]);
  expect(await ports()).toEqual([22, 443, "egress", "egress"]);
  await set.updates(listing());
  expect(await ports()).toEqual([]);
});

test("equivalent spellings settle, also after an import", async () => {
  const { d, listing } = await setUp();
  const [all, icmp] = [
    { ...inbound, protocol: "udp" },
    { direction: "ingress", ethertype: "IPv6", protocol: "icmp" },
  ];
  const one = listing(
    tcp(22, { remote_ip_prefix: "10.0.0.1" }),
    { ...all, port_range_min: 1, port_range_max: 65535 },
    icmp,
  );
  const other = listing(
    tcp(22, { protocol: "6", remote_ip_prefix: "10.0.0.1/32" }),
    { ...all, remote_ip_prefix: "0.0.0.0/0" },
    { ...icmp, protocol: "ipv6-icmp", port_range_min: 0, port_range_max: 0 },
  );
  const set = await d.create(RULES, one);
  for (const each of [set, await d.import(RULES, set.id)])
    for (const config of [one, other]) await each.settles(config);
});

test("an ICMP code of 0 is not every code", async () => {
  const { d, listing, rows } = await setUp();
  const ping = { ...inbound, protocol: "icmp", port_range_min: 8 };
  const set = await d.create(RULES, listing(ping));
  await set.updates(listing({ ...ping, port_range_max: 0 }));
  expect(await rows()).toMatchObject([{ port_range_min: 8, port_range_max: 0 }]);
});

test("an import shows what will go, even if nothing is listed", async () => {
  const { d, listing, ports } = await setUp();
  const set = await d.import(RULES, listing().security_group_id);
  await set.settles(listing(...egress));
  await set.updates(listing());
  expect(await ports()).toEqual([]);
});

test("a description is changed by making the rule anew, and kept when omitted", async () => {
  const { d, listing, rows } = await setUp();
  const set = await d.create(RULES, listing(tcp(22, { description: "one" })));
  await set.updates(listing(tcp(22, { description: "two" })));
  await set.settles(listing(tcp(22)));
  expect(await rows()).toMatchObject([{ description: "two" }]);
});

test("a refused add removes nothing, and a failed first apply leaves nothing to destroy", async () => {
  const { d, listing, ports } = await setUp();
  const lift = d.inject({ method: "POST", path: /rules$/, respond: refusal(409, "OverQuota") });
  const set = d.resource(RULES);
  expect((await set.tryApply(listing(tcp(22)))).errors).toHaveLength(1);
  expect([set.state, await ports()]).toEqual([undefined, ["egress", "egress"]]);
  lift();
  d.inject({ method: "POST", path: /rules$/, times: 1, loseReply: 504 });
  await set.apply(listing(tcp(22), tcp(80)));
  expect(await ports()).toEqual([22, 80]);
});

test.each(["created", "imported"])("a destroy of a %s set leaves what others added", async (origin) => {
  const { d, listing, ports, byHand } = await setUp();
  const made = await d.create(RULES, listing(tcp(22)));
  const set = origin === "created" ? made : await d.import(RULES, made.id);
  await byHand(tcp(80));
  await set.destroy();
  expect(await ports()).toEqual([80]);
});

test("a rule may wait for another group's id", async () => {
  const { d, listing, rows } = await setUp();
  const set = await d.create(RULES, listing(tcp(22)));
  const saved = await set.plan(listing(tcp(22), tcp(80, { remote_group_id: UNKNOWN })));
  await set.apply(listing(tcp(22), tcp(80, { remote_group_id: set.id })), saved);
  expect(await rows()).toHaveLength(2);
});

test.each([
  [[tcp(22), tcp(22, { remote_ip_prefix: "0.0.0.0/0" })], /twice/],
  [[tcp(22, { protocol: null })], /port_range_min needs protocol/],
  [[tcp(22, { remote_ip_prefix: "fd00::/8" })], /must be an IPv4 range/],
])("wrong rules are refused in the plan", async (rule, problem) => {
  const { errors } = await (await driver()).resource(RULES).tryPlan({ security_group_id: "g", rule });
  expect(errors.join()).toMatch(problem);
});

describe("the order of the blocks", () => {
  const portsOf = ({ rule }) => rule.map((each) => each.port_range_min);
  const listed = (listing, ...ports) => listing(...ports.map((port) => tcp(port)));

  test("means nothing, and a block that is written twice counts once", async () => {
    const { d, listing, ports } = await setUp();
    const set = await d.create(RULES, listed(listing, 22, 80, 22));
    expect(await ports()).toEqual([22, 80]);
    for (const config of [listed(listing, 80, 22), listed(listing, 22, 80, 22)]) await set.settles(config);
  });

  test.each([
    ["an added rule comes last", [1, 9, 2, 3, 4], [1, 2, 3, 4, 9], false],
    ["an edited rule stays in its place", [4, 3, 9, 1], [1, 9, 3, 4], false],
    ["the last rule just goes", [3, 2, 1], [1, 2, 3], false],
    ["the last rule fills a gap, and the plan says so", [2, 3, 4], [4, 2, 3], true],
  ])("%s", async (_, asked, planned, warns) => {
    const { d, listing, ports } = await setUp();
    const set = await d.create(RULES, listed(listing, 1, 2, 3, 4));
    const plan = await set.plan(listed(listing, ...asked));
    expect(portsOf(plan.planned)).toEqual(planned);
    expect(/loses only these: ingress IPv4 tcp 1-1 /.test(plan.warnings.join())).toBe(warns);
    await set.apply(listed(listing, ...asked), plan);
    expect([portsOf(set.state), await ports()]).toEqual([planned, asked.toSorted()]);
  });

  test("is not promised while an unknown value could change it", async () => {
    const { d, listing } = await setUp();
    const [first, second] = [await newGroup(d), await newGroup(d)];
    const from = (...groups) => listing(tcp(22), ...groups.map((remote_group_id) => tcp(80, { remote_group_id })));
    const one = await d.create(RULES, from(first));
    expect((await one.plan(from(UNKNOWN))).planned.rule).toMatchObject([tcp(22), { remote_group_id: UNKNOWN }]);
    await one.updates(from(first, second));
    const saved = await one.plan(from(UNKNOWN, UNKNOWN));
    expect(saved.planned.rule).toBe(UNKNOWN);
    await one.apply(from(second, first), saved);
    await one.settles(from(first, second));
  });
});

test("ICMP type 0 with no code is refused, since it would allow every type", async () => {
  const { d, listing } = await setUp();
  const echoReply = { ...inbound, protocol: "icmp", port_range_min: 0 };
  const { security_group_id } = listing();
  await expect(d.resource(RULES).plan(listing(echoReply))).rejects.toThrow(/would allow every ICMP type/);
  const alone = d.resource("networking_secgroup_rule_v2").plan({ ...echoReply, security_group_id });
  await expect(alone).rejects.toThrow(/would allow every ICMP type/);
});

test.each([null, 0])("a rule for ICMP type 0 with the code %s does not pass for every type", async (port_range_max) => {
  const { d, listing, rows, byHand } = await setUp();
  const icmp = { ...inbound, protocol: "icmp" };
  const types = async () => (await rows()).map((row) => row.port_range_min);
  await byHand({ ...icmp, port_range_min: 0, port_range_max });
  const config = listing({ ...icmp, port_range_min: 0, port_range_max: 0 });
  const set = await d.create(RULES, config);
  expect(await types()).toEqual([null]);
  await set.settles(config);
  await byHand({ ...icmp, port_range_min: 0, port_range_max });
  await set.updates(listing(icmp));
  expect(await types()).toEqual([null]);
});

test("a single rule for ICMP type 0 imports with a warning, and is not replaced by a wider one", async () => {
  const { d, listing, byHand } = await setUp();
  const icmp = { ...inbound, protocol: "icmp" };
  const imported = async (rule) => {
    const { id } = (await byHand(rule)).security_group_rule;
    const { diagnostics } = await d.provider.importResourceState({ typeName: `openstack_${RULE}`, id });
    const instance = await d.import(RULE, id);
    await instance.settles({ ...icmp, security_group_id: listing().security_group_id });
    await instance.destroy();
    return diagnostics.map(({ detail }) => detail);
  };
  expect(await imported({ ...icmp, port_range_min: 0 })).toEqual([expect.stringMatching(/only ICMP type 0/)]);
  expect(await imported(icmp)).toEqual([]);
});
