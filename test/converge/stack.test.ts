import { expect, test } from "vitest";
import { Account } from "../../src/cloud/account.ts";
import { Connection } from "../../src/cloud/connection.ts";
import * as sw from "../../src/index.ts";
import { entry, errorsOf, everyKind, freshCloud, isOnPool, isWrite, listObjects, ok, refusal } from "./support.ts";

const bystander = (stack) => stack.add(sw.network, { name: "bystander" });
const machine = { name: "vm", image_name: "cirros", flavor_name: "m1.tiny", network_mode: "none" };

test("every kind is planned, made, left alone and destroyed", async () => {
  const cloud = await freshCloud({ transitionMs: 20 });
  const empty = await listObjects(cloud);
  const { report: plan, writes } = await cloud.watch(() => cloud.stack(everyKind).plan());
  expect([errorsOf(plan), writes]).toEqual([[], []]);
  expect(plan.objects.filter(({ action }) => action === "create")).toHaveLength(22);
  expect(entry(plan, 'subnet "sub"').changes).toContainEqual({
    field: "network_id",
    before: null,
    after: sw.KNOWN_AFTER_APPLY,
    sensitive: false,
  });

  const made = await cloud.apply(everyKind);
  expect(JSON.parse(JSON.stringify(made))).toEqual(made);
  const {
    floatingips: [address],
  } = await cloud.neutron.get("floatingips");
  expect(made.services).toEqual({
    etcd: entry(made, 'port "api-1"').attributes.all_fixed_ips,
    api: [address.fixed_ip_address, address.floating_ip_address],
  });
  const again = await cloud.expectSettled(everyKind);
  expect(again.objects.map(({ id }) => id)).toEqual(made.objects.map(({ id }) => id));
  expect(entry(again, 'server "vm"').unchecked).toEqual([]);
  expect(JSON.stringify(cloud.sandbox.requests.map(({ body }) => body))).not.toContain("etcd");

  const preview = await cloud.watch(() => cloud.stack(everyKind).planDestroy());
  expect(preview.writes).toEqual([]);
  expect(preview.report.objects.filter(({ action }) => action === "delete")).toHaveLength(22);
  expect(errorsOf(await cloud.stack(everyKind).destroy())).toEqual([]);
  expect(await listObjects(cloud)).toEqual(empty);
  expect(await cloud.stack(everyKind).destroy()).toMatchObject({ ok: true, changed: false });
});

test.each([
  [/network_id is required/, (s) => s.add(sw.port, { name: "p" })],
  [/no argument nmae/, (s) => s.add(sw.network, { name: "n", nmae: "n" })],
  [/tags must be a list/, (s) => s.add(sw.network, { name: "n", tags: "a" })],
  [/no option lifeCycle/, (s) => s.add(sw.network, { name: "n" }, { lifeCycle: "ignore" })],
  [
    /takes a network, but is given a router/,
    (s) => s.add(sw.port, { name: "p", network_id: s.add(sw.router, { name: "r" }) }),
  ],
  [/Give it address, or description, or port_id/, (s) => s.add(sw.floatingIp, { pool: "public" })],
  [/same object as network "bystander"/, bystander],
  [/not added to this stack/, (s) => s.add(sw.port, { name: "p", network_id: bystander(new sw.Stack()) })],
  [
    /no private_key that every run can read/,
    (s) => s.add(sw.network, { name: s.add(sw.keyPair, { name: "k" }).attr("private_key") }),
  ],
])("a wrong declaration stops every write: %s", async (message, declare) => {
  await (await freshCloud()).expectRefused((stack) => [bystander(stack), declare(stack)], message);
});

test("a reference cannot be put inside a text", () => {
  const net = bystander(new sw.Stack());
  for (const reference of [net, net.attr("name"), sw.named(sw.network, "n")])
    expect(() => `${reference}-a`).toThrow(/of the network is not known yet/);
});

test("a default does not reset a field that is not declared", async () => {
  const { apply, expectSettled, neutron } = await freshCloud();
  const declare = (more) => (s) =>
    s.add(sw.subnet, { name: "s", network_id: bystander(s), cidr: "10.0.0.0/24", ...more });
  await apply(declare({ enable_dhcp: false, dns_nameservers: ["192.0.2.1"], no_gateway: true }));
  await expectSettled(declare({}));
  const { id } = entry(await apply(declare({ description: "new" })), 'subnet "s"');
  expect((await neutron.get(`subnets/${id}`)).subnet).toMatchObject({
    description: "new",
    enable_dhcp: false,
    dns_nameservers: ["192.0.2.1"],
    gateway_ip: null,
  });
});

test("a generated private key is in one report, once, and no other secret in any", async () => {
  const { stack, expectSettled } = await freshCloud();
  const secrets = { admin_pass: "hunter2", user_data: "hunter2", personality: [{ file: "/key", content: "hunter2" }] };
  const declare = (s) => [s.add(sw.keyPair, { name: "k" }), s.add(sw.server, { ...machine, ...secrets })];
  const events = [];
  const report = await stack(declare).apply({ onEvent: (event) => events.push(event) });
  expect(report.objects[0].secrets.private_key).toContain("PRIVATE KEY");
  const rest = report.objects.map((each) => ({ ...each, secrets: {} }));
  expect(JSON.stringify([rest, events])).not.toMatch(/PRIVATE KEY|hunter2/);
  expect(events.filter(({ object }) => object.kind === "server").map(({ type }) => type)).toEqual([
    "planned",
    "started",
    "finished",
  ]);
  expect((await expectSettled(declare)).objects[0].secrets).toEqual({});
});

test("a write-only password is sent with a new server, and by no later run", async () => {
  const { sandbox, apply, expectSettled } = await freshCloud();
  const declare = (more) => (s) =>
    s.add(sw.server, { ...machine, admin_pass_wo: "hunter2", admin_pass_wo_version: 1, ...more });
  await apply(declare({}));
  const { unchecked } = (await expectSettled(declare({ admin_pass_wo_version: 2 }))).objects[0];
  expect(unchecked).toContain("admin_pass_wo");
  await apply(declare({ metadata: { a: "b" } }));
  expect(sandbox.requests.filter(({ body }) => JSON.stringify(body ?? "").includes("hunter2"))).toHaveLength(1);
});

test("a load balancer of the same name on another subnet is not deleted", async () => {
  const { apply, expectRefused } = await freshCloud();
  const on = (name, cidr) => (s) =>
    s.add(sw.loadBalancer, { name: "lb", vip_subnet_id: s.add(sw.subnet, { name, network_id: bystander(s), cidr }) });
  await apply(on("theirs", "10.0.0.0/24"));
  await expectRefused(on("ours", "10.0.1.0/24"), /cannot take the declared vip_subnet_id/, "destroy");
});

test("objects that an earlier run left pending are awaited", async () => {
  const { sandbox, stack, apply, watch } = await freshCloud({ transitionMs: 60_000 });
  const declare = (s) => s.add(sw.server, machine);
  const stop = new AbortController();
  sandbox.inject({ method: "GET", path: /servers\/[0-9a-f-]{36}$/, times: 1, after: () => stop.abort() });
  const [{ id, status }] = (await stack(declare).apply({ signal: stop.signal })).objects;
  expect(status).toBe("failed");
  expect((await stack(declare).plan()).objects[0]).toMatchObject({
    id,
    action: "update",
    changes: [{ before: "(unfinished)" }, { before: "BUILD" }],
  });
  const rewrite = ({ server }) => void Object.assign(server, { status: "ACTIVE", "OS-EXT-STS:task_state": null });
  sandbox.inject({ method: "GET", path: /servers\/[0-9a-f-]{36}$/, skip: 2, rewrite });
  const { report, requests } = await watch(() => apply(declare));
  expect([report.objects[0].id, report.objects[0].attributes.power_state]).toEqual([id, "active"]);
  // The one write takes out the create's token.
  const writes = requests.filter((request) => isWrite(request) && !isOnPool(request));
  expect(writes).toMatchObject([{ method: "PUT", body: { server: { description: null } } }]);
});

test("an object in ERROR is a failure, and can be destroyed", async () => {
  const { sandbox, stack, apply } = await freshCloud();
  const declare = (s) => s.add(sw.volume, { name: "v", size: 1 });
  sandbox.patch("volumes", (await apply(declare)).objects[0].id, { status: "error" });
  expect(errorsOf(await stack(declare).plan())).toEqual([expect.stringContaining("status error")]);
  expect(await stack(declare).destroy()).toMatchObject({ ok: true, changed: true });
});

test("a rule that came with its group, and an object whose reply was lost, are taken up", async () => {
  const { sandbox, apply, expectSettled, neutron } = await freshCloud();
  sandbox.inject({ method: "POST", path: /networks$/, loseReply: "reset", times: 1 });
  const declare = (s) => {
    bystander(s);
    s.add(sw.securityGroupRule, {
      security_group_id: s.add(sw.securityGroup, { name: "g" }),
      direction: "egress",
      ethertype: "IPv4",
    });
  };
  await apply(declare);
  await expectSettled(declare);
  expect((await neutron.get("networks?name=bystander")).networks).toHaveLength(1);
});

test("objects are found in one list, and worked on in parallel up to the limit", async () => {
  const { sandbox, stack, watch } = await freshCloud();
  const declare = (s) => Array.from({ length: 12 }, (_, index) => s.add(sw.network, { name: `n${index}` }));
  let [active, most] = [0, 0];
  const onEvent = ({ type }) => {
    active += { planned: 0, started: 1, finished: -1 }[type];
    most = Math.max(most, active);
  };
  await stack(declare, "demo", { parallelism: 3 }).apply({ onEvent });
  expect(most).toBe(3);
  await watch(() => stack(declare).plan());
  // Where the shared network happens to be listed first, ours are read again by id.
  const lists = sandbox.requests.filter(
    ({ method, path, query }) => method === "GET" && path.endsWith("/networks") && !query.has("id"),
  );
  // An apply plans once before it takes the lock, and once under it. Each asks by the mark, then by the names.
  expect(lists.map(({ query }) => [...query.keys()][0])).toEqual(["tags", "name", "tags", "name", "tags"]);
});

test("a check reads the stack's groups and the default one once, however many ports have them", async () => {
  const { stack, watch } = await freshCloud();
  const declare = (s) => {
    const [network_id, group] = [s.add(sw.network, { name: "net" }), s.add(sw.securityGroup, { name: "web" })];
    for (const n of [1, 2]) {
      s.add(sw.port, { name: `plain-${n}`, network_id });
      s.add(sw.port, { name: `web-${n}`, network_id, security_group_ids: [group] });
    }
  };
  await stack(declare).apply();
  const { requests } = await watch(() => stack(declare).plan());
  expect(requests.filter(({ path }) => path.includes("security-groups"))).toHaveLength(2);
});

test("objects that wait for a slow list hold back no other kind", async () => {
  const { sandbox, stack } = await freshCloud();
  const release = sandbox.inject({ method: "GET", path: /\/networks$/, stall: true });
  const planned = [];
  const onEvent = ({ object }) => {
    planned.push(object.kind);
    release();
  };
  const declare = (s) => [s.add(sw.network, { name: "net" }), s.add(sw.securityGroup, { name: "web" })];
  await stack(declare, "demo", { parallelism: 1 }).plan({ onEvent });
  expect(planned).toEqual(["security group", "network"]);
});

test("a read-only account sends no write", async () => {
  const { sandbox } = await freshCloud();
  const connection = await Connection.open({}, { env: sandbox.env() });
  const cloud = new Account(connection, undefined, { readOnly: true }).begin(undefined, 1000);
  await expect(cloud.request({ service: "network", method: "POST", path: ["networks"] })).rejects.toThrow("dry run");
  await connection.close();
});

test("each life cycle treats a missing and a differing object in its own way", async () => {
  const { sandbox, stack, apply, watch, expectRefused } = await freshCloud();
  const declare =
    (lifecycle, description = "new") =>
    (s) =>
      s.add(sw.network, { name: "n", description }, { lifecycle });
  const quietly = async (lifecycle, operation = "apply") => {
    const { report, writes } = await watch(() => stack(declare(lifecycle))[operation]());
    expect([writes, report.ok, report.changed]).toEqual([[], true, false]);
    return report.objects[0];
  };
  const forbidden = async () => {
    const lift = sandbox.inject({ service: "network", method: /POST|PUT/, respond: refusal(403) });
    expect((await apply(declare("warn-if-insufficient-access"))).objects[0].warnings).toEqual([
      expect.stringContaining("Insufficient access"),
    ]);
    expect((await stack(declare("sync")).apply()).ok).toBe(false);
    lift();
  };
  await quietly("ignore");
  await expectRefused((s) => s.add(sw.port, { name: "p", network_id: declare("ignore")(s) }), /which does not exist/);
  await expectRefused(declare("exists-and-validates"), /does not exist/);
  await expectRefused(declare("exists-and-warn-if-changes"), /does not exist/);
  await forbidden();

  await apply(declare("sync", "old"));
  expect((await quietly("ignore")).warnings).toEqual([]);
  await expectRefused(declare("exists-and-validates"), /description is "old", not "new"/);
  expect((await quietly("exists-and-warn-if-changes")).warnings).toEqual([expect.stringContaining('is "old"')]);
  for (const lifecycle of ["ignore", "exists-and-validates", "exists-and-warn-if-changes"])
    await quietly(lifecycle, "destroy");
  await forbidden();
  expect((await apply(declare("warn-if-insufficient-access"))).objects[0].attributes.description).toBe("new");
  await quietly("exists-and-validates");
});

test("a resize that was not confirmed is finished by the next run", async () => {
  const { sandbox, stack, apply, expectSettled } = await freshCloud();
  const sized = (flavor_name) => (s) => s.add(sw.server, { ...machine, flavor_name });
  await apply(sized("m1.tiny"));
  sandbox.inject({ when: ({ body }) => "confirmResize" in (body ?? {}), respond: refusal(403), times: 1 });
  expect((await stack(sized("m1.small")).apply()).ok).toBe(false);
  await expectSettled(sized(undefined));
  const [{ attributes }] = (await apply(sized("m1.small"))).objects;
  expect(attributes).toMatchObject({ power_state: "active", flavor_name: "m1.small" });
});

test("servers, volumes and load balancers change in place, and others' tags stay", async () => {
  const { apply, expectSettled } = await freshCloud();
  const declare =
    (n, more = {}) =>
    (s) => {
      const net = bystander(s);
      const sub = s.add(sw.subnet, { network_id: net, cidr: "10.0.0.0/24" });
      const labels = { tags: [`t${n}`], metadata: { [`k${n}`]: "v" } };
      const group = s.add(sw.securityGroup, { name: `g${n}` });
      const disk = s.add(sw.volume, { name: "v", size: n, enable_online_resize: true, metadata: labels.metadata });
      const root = { source_type: "volume", uuid: disk.id, ...(n === 1 && { delete_on_termination: true }) };
      const nics = { network: [{ uuid: net }], security_groups: [group.id] };
      s.add(sw.server, { name: "vm", flavor_name: "m1.tiny", block_device: [root], ...nics, ...labels, ...more });
      const loadbalancer_id = s.add(sw.loadBalancer, { name: "lb", vip_subnet_id: sub, tags: labels.tags });
      const pool_id = s.add(sw.pool, { name: "p", loadbalancer_id, protocol: "TCP", lb_method: "ROUND_ROBIN" });
      s.add(sw.member, { pool_id, address: "10.0.0.9", protocol_port: 80, weight: n });
    };
  await apply(declare(1));
  await expectSettled(declare(1));
  await apply(declare(2));
  const report = await expectSettled(declare(2));
  expect(entry(report, 'server "vm"').attributes).toMatchObject({
    all_tags: ["t1", "t2"],
    all_metadata: { k1: "v", k2: "v" },
    block_device: [{ volume_size: 2, delete_on_termination: true }],
  });
  expect(entry(report, 'load balancer "lb"').attributes.tags.toSorted()).toEqual(["t1", "t2"]);
  expect(report.objects.at(-1).attributes.weight).toBe(2);
  expect(entry(await apply(declare(2, { key_pair: "other" })), 'server "vm"').outdated).toEqual(["key_pair"]);
});

test("a report masks metadata and tags that look secret, and only those", async () => {
  const { apply } = await freshCloud();
  const declare = (word) => (s) => {
    const metadata = { db_password: word, DATABASE_URL: `postgres://app:${word}@db/app`, token_ttl: "60" };
    s.add(sw.network, { name: "n", tags: [`token=${word}`, "role=db"] });
    s.add(sw.server, { name: "vm", flavor_name: "m1.tiny", image_name: "cirros", network_mode: "none", metadata });
  };
  const reports = [await apply(declare("hunter2")), await apply(declare("hunter3"))];
  expect(JSON.stringify(reports)).not.toContain("hunter");
  const masked = { db_password: "(sensitive)", DATABASE_URL: "(sensitive)", token_ttl: "60" };
  expect(entry(reports[1], 'server "vm"').changes).toMatchObject([
    { field: "metadata", before: masked, after: masked },
  ]);
  expect(entry(reports[1], 'network "n"').tagMap).toEqual({ role: "db", token: "(sensitive)" });
});

test("an apply ends only when every new object is at rest", async () => {
  const { named } = await freshCloud({ transitionMs: 200 });
  const records = (s) => {
    const zone_id = s.add(sw.dnsZone, { name: "example.test.", email: "ops@example.test" });
    s.add(sw.recordSet, { zone_id, name: "www.example.test.", type: "A", records: ["192.0.2.1"] });
  };
  const stacks = [named(records, "dns"), named(everyKind, "rest")];
  await Promise.all(
    stacks.map(async (stack) => {
      await ok(stack.apply());
      expect(await stack.plan()).toMatchObject({ ok: true, changed: false });
    }),
  );
});
