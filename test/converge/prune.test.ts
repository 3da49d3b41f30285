import { expect, test } from "vitest";
import * as sw from "../../src/index.ts";
import { actionsOf, nodes } from "./nodes.ts";
import { entry, errorsOf, everyKind, freshCloud, listObjects, ok, refusal } from "./support.ts";

const nothing = () => {};
const net = (s) => s.add(sw.network, { name: "net" });
const machine = { name: "vm", image_name: "cirros", flavor_name: "m1.tiny", network_mode: "none" };

test("every kind that is dropped goes, and what holds data only on request", async () => {
  const cloud = await freshCloud();
  const empty = await listObjects(cloud);
  await ok(cloud.named(everyKind).apply());
  const { report, writes } = await cloud.watch(() => ok(cloud.named(nothing).plan()));
  expect([actionsOf(report).length, report.changed, writes]).toEqual([22, true, []]);
  await ok(cloud.named(nothing).apply());
  expect(await listObjects(cloud)).toEqual({ ...empty, volumes: 1, snapshots: 1, backups: 1, subnetpools: 1 });
  const again = await cloud.watch(() => ok(cloud.named(nothing).apply()));
  expect([actionsOf(again.report).sort(), again.writes]).toEqual([
    ['delete held backup "backup"', 'delete held snapshot "copy"', 'delete held volume "disk"'],
    [],
  ]);
  await ok(cloud.named(nothing).apply({ deleteData: true }));
  expect(await listObjects(cloud)).toEqual(empty);
});

test("a destroy takes all that is undeclared, and a stack with no name takes none of it", async () => {
  const cloud = await freshCloud();
  const empty = await listObjects(cloud);
  await ok(cloud.named(everyKind).apply());
  await ok(cloud.named(net).destroy());
  expect(await listObjects(cloud)).toEqual(empty);
  await cloud.apply(everyKind);
  for (const operation of ["apply", "destroy"])
    expect(await cloud.stack(nothing)[operation]({ deleteData: true })).toMatchObject({ ok: true, changed: false });
});

test("unmarked objects, another stack's and another project's stay, and so do others' children", async () => {
  const { named, neutron, http } = await freshCloud();
  await neutron.post("networks", { network: { name: "unmarked" } });
  const shared = (s) => s.add(sw.network, { name: "theirs", shared: true });
  await ok(named(shared, "shop", "admin").apply());
  await ok(named(net, "other").apply());
  const vm = (s) => [net(s), s.add(sw.server, machine)];
  const { id } = entry(await ok(named(vm).apply()), 'server "vm"');
  const { volume } = await http("volume").post("volumes", { volume: { size: 1 } });
  await http("compute").post(`servers/${id}/os-volume_attachments`, { volumeAttachment: { volumeId: volume.id } });
  expect(await named(vm).plan()).toMatchObject({ ok: true, changed: false });
  expect(await named(shared, "shop", "admin").plan()).toMatchObject({ ok: true, changed: false });
});

test("a dropped group goes after the port that stays has let go of it", async () => {
  const { named } = await freshCloud();
  const using = (name) => (s) =>
    s.add(sw.port, { name: "p", network_id: net(s), security_group_ids: [s.add(sw.securityGroup, { name })] });
  await ok(named(using("web")).apply());
  const steps = [];
  const onEvent = ({ type, object }) => type === "finished" && steps.push(`${object.action} ${object.kind}`);
  const report = await ok(named(using("wbe")).apply({ onEvent }));
  expect(steps).toEqual(["create security group", "update port", "delete security group"]);
  expect(entry(report, 'security group "web"').warnings).toEqual([expect.stringMatching(/"wbe".*formerName: "web"/)]);
});

test("a misspelt server is not deleted while its namesake cannot be made", async () => {
  const { named, http } = await freshCloud();
  await ok(named(nodes(1)).apply());
  const report = await named(nodes(1, { name: "ndoe-1" })).apply();
  expect([report.ok, entry(report, 'server "node-1"').status]).toEqual([false, "skipped"]);
  expect((await http("volume").get("volumes/detail")).volumes).toMatchObject([{ status: "in-use" }]);
});

test("a volume moves from a dropped server to a new one in one run", async () => {
  const { named } = await freshCloud();
  const on = (name) => (s) =>
    s.add(sw.volumeAttachment, {
      instance_id: s.add(sw.server, { ...machine, name }),
      volume_id: s.add(sw.volume, { name: "v", size: 1 }),
    });
  await ok(named(on("a")).apply());
  expect(actionsOf(await ok(named(on("b")).apply()))).toHaveLength(4);
  expect(await named(on("b")).plan()).toMatchObject({ ok: true, changed: false });
});

test("what the file still refers to, or ignores, stays", async () => {
  const { named } = await freshCloud();
  await ok(named((s) => [net(s), s.add(sw.router, { name: "r" })]).apply());
  const referring = (s) => [
    s.add(sw.port, { name: "p", network_id: sw.named(sw.network, "net") }),
    s.add(sw.router, { name: "r" }, { lifecycle: "ignore" }),
  ];
  const report = await ok(named(referring).apply());
  expect(actionsOf(report)).toEqual(['create done port "p"']);
  expect(entry(report, 'network "net"').warnings).toEqual([expect.stringContaining('port "p" refers to it')]);
});

test("a server whose delete would take a data volume stays, with its port and network", async () => {
  const { named } = await freshCloud();
  const disk = { source_type: "blank", destination_type: "volume", volume_size: 1, boot_index: -1 };
  await ok(named(nodes(1, { block_device: [{ ...disk, delete_on_termination: true }] })).apply());
  const held = actionsOf(await ok(named(nothing).plan())).filter((each) => each.includes(" held "));
  expect(held.map((each) => each.split(" ")[2]).sort()).toEqual(["network", "port", "server", "subnet", "volume"]);
});

const onNetwork =
  (name, cidr, more = {}) =>
  (s) => {
    const uuid = s.add(sw.network, { name });
    const dependsOn = [s.add(sw.subnet, { name, network_id: uuid, cidr })];
    s.add(sw.server, { ...machine, network_mode: undefined, network: [{ uuid }], ...more }, { dependsOn });
  };
const heldIn = (report) => actionsOf(report).flatMap((each) => each.split(" held ")[1] ?? []);

test("a held server keeps the subnet on which Nova made its port", async () => {
  const { named } = await freshCloud();
  const disk = { source_type: "blank", destination_type: "volume", volume_size: 1, boot_index: -1 };
  await ok(named(onNetwork("a", "10.0.0.0/24", { block_device: [{ ...disk, delete_on_termination: true }] })).apply());
  expect(heldIn(await ok(named(nothing).apply())).sort()).toEqual(['network "a"', 'server "vm"', 'subnet "a"']);
  await ok(named(nothing).apply({ deleteData: true }));
  expect(actionsOf(await ok(named(nothing).plan()))).toEqual([]);
});

test("an outdated server keeps its old subnet until the roll", async () => {
  const { named } = await freshCloud();
  await ok(named(onNetwork("a", "10.0.0.0/24", { user_data: "old" })).apply());
  const moved = () => named(onNetwork("b", "10.0.1.0/24", { user_data: "new" }));
  expect(heldIn(await ok(moved().apply())).sort()).toEqual(['network "a"', 'subnet "a"']);
  expect(heldIn(await ok(moved().apply())).sort()).toEqual(['network "a"', 'server "vm"', 'subnet "a"']);
  await ok(moved().apply({ roll: true }));
  expect(actionsOf(await ok(moved().plan()))).toEqual([]);
});

test("a blocked delete names what blocks it, without waiting for its timeout", { timeout: 20_000 }, async () => {
  const { named, neutron, http } = await freshCloud();
  const { objects } = await ok(named((s) => [net(s), s.add(sw.volume, { name: "v", size: 1 })]).apply());
  const { port } = await neutron.post("ports", { port: { name: "intruder", network_id: objects[0].id } });
  const [{ id }] = (await ok(named((s) => s.add(sw.server, machine), "other").apply())).objects;
  await http("compute").post(`servers/${id}/os-volume_attachments`, { volumeAttachment: { volumeId: objects[1].id } });
  expect(errorsOf(await named(nothing).apply({ deleteData: true }))).toEqual([
    expect.stringMatching(new RegExp(`network is in use.*${port.id}`, "s")),
    expect.stringContaining(`attached to the server ${id}, which is not this stack's`),
  ]);
});

test("a service that refuses its list fails only a stack that has used it", async () => {
  const { named, sandbox } = await freshCloud();
  await ok(named((s) => [net(s), s.add(sw.volume, { name: "v", size: 1 })]).apply());
  await ok(named(net, "other").apply());
  sandbox.inject({ service: "volumev3", respond: refusal(403) });
  expect(await named(net, "other").plan()).toMatchObject({ ok: true, changed: false });
  expect(errorsOf(await named(net).plan())).toEqual([expect.stringMatching(/^undeclared volumes: /)]);
});

test("a server that somebody has renamed is still pruned", async () => {
  const { named, http } = await freshCloud();
  const vm = (s) => s.add(sw.server, machine);
  const [{ id }] = (await ok(named(vm).apply())).objects;
  await http("compute").put(`servers/${id}`, { server: { name: "stray" } });
  expect(actionsOf(await ok(named(vm).plan()))).toEqual([
    'create planned server "vm"',
    'delete planned server "stray"',
  ]);
});

test("a former name renames the stack's own object, and no other", async () => {
  const { named, neutron } = await freshCloud();
  const renamed = (s) => s.add(sw.network, { name: "new" }, { formerName: "net" });
  await neutron.post("networks", { network: { name: "net" } });
  expect(actionsOf(await ok(named(renamed).plan()))).toEqual(['create planned network "new"']);
  const [{ id }] = (await ok(named((s) => s.add(sw.network, { name: "old" })).apply())).objects;
  await neutron.post("networks", { network: { name: "new" } });
  const stack = named((s) => s.add(sw.network, { name: "new" }, { formerName: "old" }));
  expect((await ok(stack.apply())).objects).toMatchObject([{ id, action: "update", attributes: { name: "new" } }]);
  expect(await stack.plan()).toMatchObject({ ok: true, changed: false });
  const key = named((s) => s.add(sw.keyPair, { name: "b" }, { formerName: "a" }));
  expect(errorsOf(await key.plan())).toEqual([expect.stringContaining("cannot rename this key pair")]);
});

test("a record set is the stack's by its record, and the zone's other records stay", async () => {
  const { named, http } = await freshCloud();
  const hosts =
    (...names) =>
    (s) => {
      const zone_id = s.add(sw.dnsZone, { name: "example.org.", email: "a@example.org" });
      for (const name of names)
        s.add(sw.recordSet, { zone_id, name: `${name}.example.org.`, type: "A", records: ["192.0.2.1"] });
    };
  const [{ id }] = (await ok(named(hosts("a", "b")).apply())).objects;
  await http("dns").post(`zones/${id}/recordsets`, { name: "c.example.org.", type: "A", records: ["192.0.2.2"] });
  expect(actionsOf(await ok(named(hosts("a")).apply()))).toEqual(['delete done record set "b.example.org."']);
  expect(actionsOf(await ok(named(nothing).apply())).sort()).toEqual([
    'delete done record set "a.example.org."',
    'delete held zone "example.org."',
  ]);
  expect((await http("dns").get(`zones/${id}/recordsets?type=A`)).recordsets).toMatchObject([
    { name: "c.example.org." },
  ]);
});

test("a check asks only for the stack's own objects", async () => {
  const { named, watch } = await freshCloud();
  const small = (s) => {
    const network_id = net(s);
    const subnet_id = s.add(sw.subnet, { name: "sub", network_id, cidr: "10.0.0.0/24" });
    s.add(sw.routerInterface, { router_id: s.add(sw.router, { name: "r" }), subnet_id });
    const security_group_id = s.add(sw.securityGroup, { name: "g" });
    s.add(sw.securityGroupRule, { security_group_id, direction: "ingress", ethertype: "IPv4" });
    const port = s.add(sw.port, { name: "p", network_id });
    s.add(sw.server, { ...machine, network_mode: undefined, network: [{ port }] });
  };
  const shapes = ({ requests }) =>
    requests
      .filter(({ service, method }) => service !== "identity" && method === "GET")
      .map(
        ({ path, query }) =>
          `${path.replace(/^\/v[\d.]+/, "").replace(/[\w-]{36}/, "ID")}?${[...new Set(query.keys())]}`,
      )
      .sort();
  const first = shapes(await watch(() => ok(named(small).apply())));
  expect(first.filter((each) => /^\/(ports|servers\/detail)\?(project_id)?$/.test(each))).toEqual([]);
  expect(shapes(await watch(() => ok(named(small).plan())))).toEqual([
    "/flavors/1?",
    "/images/ID?",
    "/networks?tags",
    "/os-server-groups?limit",
    "/ports?device_id",
    "/ports?device_id",
    "/ports?tags",
    "/routers?tags",
    "/security-groups/ID?",
    "/security-groups?tags",
    "/servers/detail?name",
    "/subnetpools?name,project_id",
    "/subnets?tags",
  ]);
});

test("a destroy takes a declared volume from another's server only if the stack attached it", async () => {
  const { named, http } = await freshCloud();
  const [{ id }] = (await ok(named((s) => s.add(sw.server, machine), "other").apply())).objects;
  const disk = (s) => s.add(sw.volume, { name: "v", size: 1 });
  const attached = (s) => s.add(sw.volumeAttachment, { instance_id: id, volume_id: disk(s) });
  await ok(named(attached).apply());
  await ok(named(attached).destroy());

  const [{ id: volumeId }] = (await ok(named(disk).apply())).objects;
  await http("compute").post(`servers/${id}/os-volume_attachments`, { volumeAttachment: { volumeId } });
  const status = async () => (await http("volume").get(`volumes/${volumeId}`)).volume.status;
  await expect.poll(status).toBe("in-use");
  expect(errorsOf(await named(disk).destroy())).toEqual([expect.stringContaining(`attached to the server ${id}`)]);
  expect(await status()).toBe("in-use");
});

test("a dropped port stays with a server that the stack only looks up", async () => {
  const { named } = await freshCloud();
  const lan = (s) => s.add(sw.subnet, { name: "lan", network_id: net(s), cidr: "10.0.0.0/24" });
  const withPort = (s) => s.add(sw.port, { name: "p", network_id: lan(s).attr("network_id") });
  const port = entry(await ok(named(withPort).apply()), 'port "p"').id;
  const foreign = { ...machine, network_mode: undefined, network: [{ port }] };
  await ok(named((s) => s.add(sw.server, foreign), "other").apply());
  const watching = (s) => [lan(s), s.add(sw.server, { name: "vm" }, { lifecycle: "exists-and-validates" })];
  expect(errorsOf(await named(watching).apply())).toEqual([expect.stringMatching(/^port "p": It is attached/)]);
});

test("a declared container that holds objects is destroyed only with its data", async () => {
  const { named } = await freshCloud();
  const box = (s) => s.add(sw.container, { name: "box" });
  await ok(named(box).apply());
  await ok(named((s) => s.add(sw.storageObject, { container_name: "box", name: "a", content: "x" }), "other").apply());
  expect(errorsOf(await named(box).destroy())).toEqual([expect.stringMatching(/^container "box"/)]);
  await ok(named(box).destroy({ deleteData: true }));
  expect(actionsOf(await ok(named(box).plan()))).toEqual(['create planned container "box"']);
});

test("a held volume keeps the type that it names", async () => {
  const { named } = await freshCloud();
  const typed = (s) =>
    s.add(sw.volume, { name: "v", size: 1, volume_type: s.add(sw.volumeType, { name: "gold" }).attr("name") });
  await ok(named(typed, "shop", "admin").apply());
  expect(heldIn(await ok(named(nothing, "shop", "admin").apply())).sort()).toEqual([
    'volume "v"',
    'volume type "gold"',
  ]);
  await ok(named(nothing, "shop", "admin").apply({ deleteData: true }));
});
