import { expect, test } from "vitest";
import { driver, UNKNOWN } from "../../support/driver.ts";
import { NETWORK, neutron, newPort, PORT, SUBNET, show } from "../network/networking.ts";
import { attached, detachByHand, NIC, net, vm as replacing, reported, SERVER } from "./nics.ts";

const d = await driver();
const [a, b, c] = [await net(d, 1), await net(d, 2), await net(d, 3, { dual: true })];
const [A, B, C] = [a, b, c].map(({ uuid }) => ({ uuid }));
const vm = (network, more = {}) => replacing(network, { update_nics_in_place: true, ...more });

test.each([
  ["is dropped", [A]],
  ["moves to another network", [A, C]],
  ["gets another address", [A, { ...B, fixed_ip_v4: "10.2.0.250" }]],
  ["has an unknown network", [A, { uuid: UNKNOWN }]],
  ["is among unknown blocks", UNKNOWN],
])("by default, a server is replaced when a NIC that Nova made %s", async (_, network) => {
  const server = await d.create(SERVER, replacing([A, B]));
  const warnings = [expect.stringMatching(/replaces the server.*update_nics_in_place/)];
  expect(await server.plan(replacing(network))).toMatchObject({ action: "replace", warnings });
  expect((await server.plan(vm(network))).action).toBe("update");
});

test.for([[A, { uuid: UNKNOWN }], UNKNOWN].map((network) => ({ network })))(
  "a network that is merely unknown keeps the server, in a plan that makes no network: %#",
  async ({ network }) => {
    const server = (await d.create(SERVER, replacing([A, B]))).in(await driver());
    const plan = await server.plan(replacing(network));
    expect(plan).toMatchObject({ action: "update", warnings: [expect.stringContaining("not known yet")] });
    await server.apply(replacing([A, B]), plan);
    await server.settles(replacing([A, B]));
  },
);

test("by default, NICs are added and reordered in place, and ready-made ports are swapped and dropped", async () => {
  const [old, port] = [await d.create(PORT, { network_id: a.uuid }), await newPort(d, { network_id: a.uuid })];
  const server = await d.create(SERVER, replacing([{ port: old.id }, A]));
  const { id } = server;
  const plan = await server.plan(replacing([{ port: UNKNOWN }, A, { uuid: UNKNOWN }]));
  await old.destroy();
  await server.apply(replacing([{ port }, A, B]), plan);
  await server.updates(replacing([B, A]));
  expect(server.id).toBe(id);
  expect(await attached(server)).toEqual(reported(server).sort());
});

test("a middle block comes and goes in place, and the other NICs stay", async () => {
  const server = await d.create(SERVER, vm([A, C]));
  const [first, last] = server.state.network;
  const { planned } = await server.updates(vm([A, B, C]));
  expect(planned.network).toEqual([first, expect.objectContaining({ port: UNKNOWN, fixed_ip_v4: UNKNOWN }), last]);
  expect(planned.access_ip_v4).toBe(first.fixed_ip_v4);
  expect(await attached(server)).toEqual(reported(server).sort());
  await server.updates(vm([A, C]));
  expect(server.state.network).toEqual([first, last]);
  expect(await attached(server)).toEqual([first.port, last.port].sort());
});

test("reordering writes nothing, and the access address follows", async () => {
  const server = await d.create(SERVER, vm([A, B]));
  const [first, second] = server.state.network;
  d.mark();
  await server.updates(vm([B, A]));
  expect(server.state).toMatchObject({ network: [second, first], access_ip_v4: second.fixed_ip_v4 });
  await server.updates(vm([B, { ...A, access_network: true }]));
  expect(server.state.access_ip_v4).toBe(first.fixed_ip_v4);
  expect(d.writes()).toEqual([]);
});

test("a block may be rewritten to the id or port that it has, or dropped with all the others", async () => {
  const server = await d.create(SERVER, vm([{ name: a.name }]));
  for (const network of [[A], [{ port: reported(server)[0] }], []]) await server.settles(vm(network));
});

test("a renamed network plans nothing, and its name refreshes", async () => {
  const { uuid, name } = await net(d, 4);
  const server = await d.create(SERVER, vm([{ name }]));
  await neutron.put(`networks/${uuid}`, { network: { name: "renamed" } });
  for (const block of [{ name }, { uuid }, { name: "renamed" }]) await server.settles(vm([block]));
  expect(server.state.network[0].name).toBe("renamed");
});

test("a network that is renamed in the same apply keeps its NIC", async () => {
  const { uuid, name } = await net(d, 4);
  const server = await d.create(SERVER, vm([{ name }]));
  const [before, next] = [reported(server), vm([{ name: `${name}-new` }])];
  const plan = await server.plan(next);
  await neutron.put(`networks/${uuid}`, { network: { name: `${name}-new` } });
  await server.apply(next, plan);
  expect(await attached(server)).toEqual(before);
});

test("a NIC that was detached by hand is seen and attached again; its twin and a stranger stay", async () => {
  const config = vm([A, A]);
  const server = await d.create(SERVER, config);
  const [lost, twin] = reported(server);
  const stranger = await d.create(NIC, { instance_id: server.id, network_id: a.uuid });
  await server.settles(config);
  await detachByHand(server, lost);
  await server.refresh();
  expect(reported(server)).toEqual([twin]);
  await server.updates(config);
  expect(await attached(server)).toEqual([...reported(server), stranger.state.port_id].sort());
});

test("a server that lost its only NIC does not take a stranger's", async () => {
  const server = await d.create(SERVER, vm([A]));
  const stranger = await d.create(NIC, { instance_id: server.id, network_id: a.uuid });
  await detachByHand(server, reported(server)[0]);
  await server.refresh();
  await server.updates(vm([A]));
  expect(reported(server)).not.toContain(stranger.state.port_id);
});

test("unknown values and dynamic blocks leave the other NICs alone", async () => {
  const server = await d.create(SERVER, vm([A]));
  const [first] = server.state.network;
  const port = await newPort(d, { network_id: b.uuid });
  const plan = await server.plan(vm([{ port: UNKNOWN }, A]));
  expect(plan.planned.network[1]).toEqual(first);
  await server.apply(vm([{ port }, A]), plan);
  await server.apply(vm([A, { port }, C]), await server.plan(vm(UNKNOWN)));
  expect(reported(server).slice(0, 2)).toEqual([first.port, port]);
  d.mark();
  await server.apply(vm([A, { port }, C]), await server.plan(vm([{ uuid: UNKNOWN }, { port: UNKNOWN }, C])));
  expect(d.writes()).toEqual([]);
});

test("a replaced port is swapped in place, and a removed one survives", async () => {
  const old = await d.create(PORT, { network_id: a.uuid });
  const server = await d.create(SERVER, vm([{ port: old.id }, A]));
  const plan = await server.plan(vm([{ port: UNKNOWN }, A]));
  const own = reported(server)[1];
  await old.destroy();
  const port = await newPort(d, { network_id: a.uuid });
  await server.apply(vm([{ port }, A]), plan);
  expect(reported(server)).toEqual([port, own]);
  await server.updates(vm([A]));
  expect(await attached(server)).toEqual([own]);
  expect((await show("ports", port)).device_id).toBe("");
});

test("a port whose address changes in the same apply keeps the new one", async () => {
  const port = await newPort(d, { network_id: a.uuid });
  const server = await d.create(SERVER, vm([{ port }]));
  const plan = await server.plan(vm([{ port }, B]));
  await neutron.put(`ports/${port}`, { port: { fixed_ips: [{ ip_address: "10.1.0.222" }] } });
  // No plan can foresee the new address. The engines tolerate that, and the driver does not.
  await expect(server.apply(vm([{ port }, B]), plan)).rejects.toThrow(/the result/);
  expect((await show("ports", port)).fixed_ips).toMatchObject([{ ip_address: "10.1.0.222" }]);
});

test("a replacement carries over no port and no address", async () => {
  const server = await d.create(SERVER, vm([{ name: a.name }]));
  const [dead] = reported(server);
  const next = vm([{ name: a.name }], { user_data: "new" });
  expect((await server.plan(next)).planned.network[0]).toMatchObject({ port: UNKNOWN, fixed_ip_v4: UNKNOWN });
  await server.apply(next);
  expect(await attached(server)).toEqual(reported(server));
  expect(reported(server)).not.toContain(dead);
});

test.each([
  [{ fixed_ip_v6: "fd00:3:0::50" }, ["fd00:3::50"]],
  [{ fixed_ip_v4: "10.3.0.51", fixed_ip_v6: "fd00:3::51" }, ["10.3.0.51", "fd00:3::51"]],
])("a new NIC has the addresses %j", async (pins, addresses) => {
  const server = await d.create(SERVER, vm([{ ...C, ...pins }]));
  expect((await show("ports", reported(server)[0])).fixed_ips.map((ip) => ip.ip_address).sort()).toEqual(addresses);
  await server.settles(vm([{ ...C, ...pins }]));
});

test("another address is set on the same port", async () => {
  const server = await d.create(SERVER, vm([C]));
  const [before] = server.state.network;
  await server.updates(vm([{ ...C, fixed_ip_v4: "10.3.0.60" }]));
  expect(server.state.network).toEqual([{ ...before, fixed_ip_v4: "10.3.0.60" }]);
});

test("a block that cannot be had costs no NIC", async () => {
  const server = await d.create(SERVER, vm([A]));
  const before = reported(server);
  expect((await server.tryApply(vm([{ name: "misspelt" }]))).errors.join()).toMatch(/No network matches.*cloud has/s);
  expect((await server.tryApply(vm([{ ...B, fixed_ip_v4: "10.9.9.9" }]))).errors).toHaveLength(1);
  expect([reported(server), await attached(server)]).toEqual([before, before]);
});

test("an attachment whose reply is lost is found, and not made twice", async () => {
  const server = await d.create(SERVER, vm([A]));
  d.inject({ method: "POST", path: /os-interface/, times: 1, loseReply: 504 });
  await server.updates(vm([A, B]));
  expect(await attached(server)).toEqual(reported(server).sort());
});

test("a server waits for its network's subnet", async () => {
  const network_id = (await d.create(NETWORK, {})).id;
  const after = () => d.create(SUBNET, { network_id, cidr: "10.5.0.0/24" });
  d.inject({ method: "POST", path: /servers$/, times: 1, after });
  expect((await d.create(SERVER, vm([{ uuid: network_id }]))).state.access_ip_v4).toMatch(/^10\.5\./);
});

test("ready-made ports can be detached before a destroy", async () => {
  const port = await newPort(d, { network_id: a.uuid });
  const server = await d.create(SERVER, vm([{ port }, B], { vendor_options: [{ detach_ports_before_destroy: true }] }));
  const { id } = server;
  d.mark();
  await server.destroy();
  expect(d.writes().map(({ path }) => path.split("/").at(-1))).toEqual([port, id]);
});
