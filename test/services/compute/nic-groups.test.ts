import { expect, test } from "vitest";
import { uniqueName } from "../../support/cloud.ts";
import { driver } from "../../support/driver.ts";
import { GROUP, NETWORK, neutron, PORT, SUBNET, show } from "../network/networking.ts";
import { NIC, net, reported, SERVER, vm } from "./nics.ts";

const d = await driver();
const { uuid } = await net(d, 1);
const group = async (name = uniqueName()) => ({ name, id: (await d.create(GROUP, { name })).id });
const [web, db, own] = [await group(), await group(), await group()];
const groupsOn = async (port: string) => (await show("ports", port)).security_groups.toSorted();
const using = (security_groups: string[], network: object[] = [{ uuid }]) => vm(network, { security_groups });

test("groups settle by id, also two of one name, and change in one write", async () => {
  const ids = [(await group("twin")).id, (await group("twin")).id];
  const server = await d.create(SERVER, using(ids));
  await server.settles(using(ids));
  d.mark();
  await server.updates(using([ids[0], web.name]));
  expect(d.writes()).toHaveLength(1);
  expect(await groupsOn(reported(server)[0])).toEqual([ids[0], web.id].sort());
  await server.settles(using([ids[0], web.id]));
  await (await d.import(SERVER, server.id)).settles(using([ids[0], web.id]));
  expect((await server.tryApply(using([db.id, "twin"]))).errors.join()).toMatch(/More than one security group/);
});

test("an empty list removes the groups, also at creation and from upstream's state, and omitting it keeps them", async () => {
  const made = await d.create(SERVER, using([web.name]));
  await made.settles(vm([{ uuid }]));
  const opened = d.open(SERVER, (await d.create(SERVER, using([web.name]))).state);
  for (const server of [made, opened]) await server.updates(using([]));
  const bare = await d.create(SERVER, using([]));
  await bare.updates(using([], [{ uuid }, { uuid }]));
  for (const port of [made, opened, bare].flatMap(reported)) expect(await groupsOn(port)).toEqual([]);
});

test("an empty list leaves a ready-made port its own groups", async () => {
  const port = (await d.create(PORT, { network_id: uuid, security_group_ids: [own.id] })).id;
  await (await d.create(SERVER, using([], [{ port }]))).settles(using([], [{ port }]));
  expect(await groupsOn(port)).toEqual([own.id]);
});

test("the default group passes beside a network without port security", async () => {
  const open = (await d.create(NETWORK, { port_security_enabled: false })).id;
  await d.create(SUBNET, { network_id: open, cidr: "10.2.0.0/24" });
  for (const network of [[{ uuid }, { uuid: open }], [{ uuid: open }]]) {
    await (await d.create(SERVER, using(["default"], network))).settles(using(["default"], network));
  }
});

test("groups that somebody swapped on one NIC are put back", async () => {
  const config = using([web.name], [{ uuid }, { uuid }]);
  const server = await d.create(SERVER, config);
  await neutron.put(`ports/${reported(server)[1]}`, { port: { security_groups: [db.id] } });
  await server.updates(config);
  expect(await groupsOn(reported(server)[1])).toEqual([web.id]);
});

test("a new block's NIC gets the server's groups, and another's NIC is left alone", async () => {
  const server = await d.create(SERVER, using([web.name]));
  const foreign = (await d.create(NIC, { instance_id: server.id, network_id: uuid })).state.port_id;
  const before = await groupsOn(foreign);
  await server.updates(using([web.name], [{ uuid }, { uuid }]));
  expect(await groupsOn(reported(server)[1])).toEqual([web.id]);
  await server.updates(using([db.name], [{ uuid }, { uuid }]));
  expect(await groupsOn(foreign)).toEqual(before);
});

test("a ready-made port gains the groups in one apply, and keeps its own", async () => {
  const portConfig = { network_id: uuid, security_group_ids: [own.id] };
  const port = await d.create(PORT, portConfig);
  const network = [{ port: port.id }];
  const server = await d.create(SERVER, using([web.name, own.name], network));
  expect(await groupsOn(port.id)).toEqual([own.id, web.id].sort());
  await server.settles(using([web.name, own.name], network));
  await server.updates(using([db.name], network));
  expect(await groupsOn(port.id)).toEqual([own.id, db.id].sort());
  await port.settles(portConfig);
  await (await d.import(SERVER, server.id)).settles(using([db.id], network));
});

test("a port that is meant to have no groups gets none, and the plan says so", async () => {
  const portConfig = { network_id: uuid, no_security_groups: true };
  const port = await d.create(PORT, portConfig);
  const config = using([web.name], [{ port: port.id }]);
  const server = await d.create(SERVER, config);
  expect(await server.plan(config)).toMatchObject({ action: "none", warnings: [expect.stringMatching(/no effect/)] });
  await port.settles(portConfig);
});

test("a list that sums up the groups of several ports settles, and spreads none", async () => {
  const ports = await Promise.all(
    [web, db].map(({ id }) => d.create(PORT, { network_id: uuid, security_group_ids: [id] })),
  );
  const config = using(
    [web.name, db.name],
    ports.map(({ id }) => ({ port: id })),
  );
  const server = await d.create(SERVER, config);
  await server.settles(config);
  await d.open(SERVER, server.state).settles(config);
  expect(await groupsOn(ports[0].id)).toEqual([web.id]);
});

test("through Nova alone, groups are added before any is removed", async () => {
  const old = await driver({ env: { OS_NOVA_NETWORK: "1" } });
  const server = await old.create(SERVER, using([web.name]));
  old.mark();
  await server.updates(using([db.id]));
  expect(old.writes().map(({ body }) => Object.keys(body ?? {})[0])).toEqual([
    "addSecurityGroup",
    "removeSecurityGroup",
  ]);
});
