import { expect, test } from "vitest";
import { driver } from "../../support/driver.ts";
import type { Json } from "../../support/http.ts";
import { FLOATING_IP, INTERFACE, neutron, newPort, publicId, ROUTER, show } from "../network/networking.ts";
import { attached, NIC, net, reported, rewriteAddresses, SERVER, vm } from "./nics.ts";

const d = await driver();
const [a, b, c] = [await net(d, 1), await net(d, 2), await net(d, 3, { dual: true })];
const [A, B, C] = [a, b, c].map(({ uuid }) => ({ uuid }));
const failure = async (config: Json, by = d) => (await by.resource(SERVER).tryApply(config)).errors.join();
const withoutNeutron = () => driver({ env: { OS_NOVA_NETWORK: "1" } });

test("a block that names nothing, or several networks, is an error", async () => {
  expect(await failure(vm([A, { fixed_ip_v4: "10.1.0.9" }]))).toMatch(/block 2 has none/);
  const twins = [await net(d, 4, { name: "twin" }), await net(d, 5, { name: "twin" })];
  const message = await failure(vm([{ name: "twin" }]));
  for (const { uuid } of twins) expect(message).toContain(uuid);
});

test("a network that is down is found", async () => {
  const { uuid, name } = await net(d, 6);
  d.sandbox.patch("networks", uuid, { status: "DOWN" });
  expect((await d.create(SERVER, vm([{ name }]))).state.network[0].uuid).toBe(uuid);
});

test("each block shows its own port, in whatever order the cloud lists them", async () => {
  const twins = [await net(d, 7, { name: "same" }), await net(d, 8, { name: "same" })];
  const given = [await newPort(d, { network_id: a.uuid }), await newPort(d, { network_id: a.uuid })];
  rewriteAddresses(d, (entries) => entries.toReversed());
  d.inject({ method: "GET", path: /ports$/, rewrite: (reply: Json) => void reply.ports.reverse() });
  const config = vm([
    { port: given[0] },
    { port: given[1], access_network: true },
    ...twins.map(({ uuid }) => ({ uuid })),
  ]);
  const server = await d.create(SERVER, config);
  await server.settles(config);
  expect(server.state.network).toMatchObject(config.network);
  for (const nic of server.state.network) {
    const expected = { network_id: nic.uuid, mac_address: nic.mac, fixed_ips: [{ ip_address: nic.fixed_ip_v4 }] };
    expect(await show("ports", nic.port)).toMatchObject(expected);
  }
  expect(server.state.access_ip_v4).toBe(server.state.network[1].fixed_ip_v4);
});

test("of a port's two addresses, the pinned one stays", async () => {
  const config = vm([{ ...A, fixed_ip_v4: "10.1.0.100" }]);
  const server = await d.create(SERVER, config);
  const fixed_ips = ["10.1.0.99", "10.1.0.100", "10.1.0.101"].map((ip_address) => ({ ip_address }));
  await neutron.put(`ports/${reported(server)[0]}`, { port: { fixed_ips } });
  await server.settles(config);
  d.mark();
  await server.updates(vm([{ ...A, fixed_ip_v4: "10.1.0.101" }]));
  expect(d.writes()).toEqual([]);
});

test("a dual-stack NIC with a floating IP is one block, with or without Neutron", async () => {
  const router_id = (await d.create(ROUTER, { external_network_id: publicId })).id;
  await d.create(INTERFACE, { router_id, subnet_id: c.subnet_id });
  const server = await d.create(SERVER, vm([{ name: c.name }]));
  const { network } = server.state;
  await d.create(FLOATING_IP, { pool: "public", port_id: network[0].port });
  for (const each of [server, server.in(await withoutNeutron())]) {
    await each.settles(vm([{ name: c.name }]));
    expect(each.state).toMatchObject({ network, access_ip_v6: expect.stringMatching(/^fd00:3::/) });
  }
});

test("with no block, every NIC is reported, and another's is never detached", async () => {
  const config = vm([], { network_mode: "none" });
  const server = await d.create(SERVER, config);
  expect(server.state).toMatchObject({ network: [], access_ip_v4: "" });
  const { port_id, fixed_ip } = (await d.create(NIC, { instance_id: server.id, network_id: a.uuid })).state;
  await server.settles(config);
  expect(server.state).toMatchObject({ network: [{ ...A, port: port_id }], access_ip_v4: fixed_ip });
});

test("with no address on a NIC, the server's own access addresses count", async () => {
  const server = await d.create(SERVER, vm([A]));
  d.inject({
    path: /servers\/[^/]+$/,
    rewrite: (reply: Json) => void Object.assign(reply.server, { accessIPv6: "2001:db8::1" }),
  });
  await server.settles(vm([A]));
  expect(server.state.access_ip_v6).toBe("2001:db8::1");
});

test("an import is the same twice, and another order of its NICs sends nothing", async () => {
  const port = await newPort(d, { network_id: b.uuid });
  const config = vm([{ ...C, access_network: true }, { port }, { name: a.name }]);
  const server = await d.create(SERVER, config);
  await d.create(NIC, { instance_id: server.id, network_id: b.uuid });
  const [one, two] = [await d.import(SERVER, server.id), await d.import(SERVER, server.id)];
  expect(one.state.network).toEqual(two.state.network);
  expect(one.state.network.map(({ uuid }) => uuid).sort()).toEqual([a.uuid, b.uuid, b.uuid, c.uuid].sort());
  d.mark();
  await two.updates(vm([A, { port }, C, { uuid: b.uuid }]));
  expect(reported(two).slice(0, 3)).toEqual(reported(server).toReversed());
  expect(d.writes()).toEqual([]);
});

test("after an import, the plan names each NIC that it detaches for lack of a block", async () => {
  const config = vm([{ ...A, access_network: true }]);
  const server = await d.create(SERVER, config);
  await d.create(NIC, { instance_id: server.id, network_id: b.uuid });
  const imported = await d.import(SERVER, server.id);
  const other = imported.state.network[1].port;
  await d.records(imported.in(d), vm([{ ...A, access_network: true }, { port: other }]), "network");
  expect((await imported.plan(config)).action).toBe("replace");
  expect((await imported.updates({ ...config, update_nics_in_place: true })).warnings.join()).toContain(
    `no block for ${other}, so this apply detaches`,
  );
  expect(await attached(server)).toHaveLength(1);
});

test.each([{ port: "" }, { port: "", uuid: "" }])("state that upstream wrote with %j plans nothing", async (blank) => {
  const config = vm([{ name: a.name }, { name: c.name }]);
  const { state } = await d.create(SERVER, config);
  const network = state.network.map((nic) => ({
    ...nic,
    ...blank,
    fixed_ip_v6: nic.fixed_ip_v6 && `[${nic.fixed_ip_v6}]`,
  }));
  const opened = d.open(SERVER, { ...state, network, access_ip_v6: `[${state.access_ip_v6}]` });
  await opened.settles(config);
  expect(opened.state).toEqual(state);
});

test("a refresh lists the ports once, and reads each network once", async () => {
  const server = await d.create(SERVER, vm([A, A, B]));
  d.mark();
  await server.refresh();
  const count = (path: RegExp) => d.requests().filter((request) => path.test(request.path)).length;
  expect([count(/ports/), count(/networks/)]).toEqual([1, 2]);
});

test("with OS_NOVA_NETWORK, Nova alone resolves, attaches and detaches", async () => {
  const old = await withoutNeutron();
  const server = await old.create(SERVER, vm([{ name: a.name }, B], { security_groups: ["default"] }));
  expect(server.state.network).toMatchObject([{ ...A, port: "" }, { name: b.name }]);
  await server.updates(vm([B, C], { security_groups: ["default"], update_nics_in_place: true }));
  expect(server.state.network).toMatchObject([B, { name: c.name, fixed_ip_v6: expect.stringMatching(/^fd00/) }]);
  expect(await failure(vm([{ port: "p" }]), old)).toMatch(/port p cannot be resolved.*OS_NOVA_NETWORK/);
  expect(old.requests().filter(({ service }) => service === "network")).toEqual([]);
  expect(await attached(server)).toHaveLength(2);
});

test.each([403, 404])("with no network service and a %i from Nova, a uuid still works", async (status) => {
  const rewrite = ({ token }: Json) =>
    void Object.assign(token, { catalog: token.catalog.filter(({ type }) => type !== "network") });
  d.inject({ path: /auth\/tokens/, rewrite });
  d.inject({ path: /os-tenant-networks/, respond: { status, body: { refused: { code: status, message: "No." } } } });
  const old = await driver();
  const server = await old.create(SERVER, vm([B, A]));
  await server.settles(vm([B, A]));
  expect(server.state.network).toMatchObject([b, a].map(({ uuid, name }) => ({ uuid, name })));
  expect(await failure(vm([{ name: a.name }]), old)).toMatch(/Give network.uuid/);
});

test("NICs stay apart where the cloud tells no MAC and no address type", async () => {
  rewriteAddresses(d, (entries) => entries.map(({ addr, version }) => ({ addr, version })));
  const server = await (await withoutNeutron()).create(SERVER, vm([C, C]));
  await server.settles(vm([C, C]));
  const addresses = server.state.network.flatMap((nic) => [nic.fixed_ip_v4, nic.fixed_ip_v6]).filter(Boolean);
  expect(new Set(addresses).size).toBe(4);
});
