import { expect, test } from "vitest";
import { driver } from "../../support/driver.ts";
import { FLOATING_IP, INTERFACE, newPort, publicId, ROUTER, show } from "../network/networking.ts";
import { attached, detachByHand, NIC, net, reported, SERVER, vm } from "./nics.ts";

const ASSOCIATE = "compute_floatingip_associate_v2";
const d = await driver();
const [inner, routed] = [await net(d, 1), await net(d, 2, { dual: true })];
const router_id = (await d.create(ROUTER, { external_network_id: publicId })).id;
await d.create(INTERFACE, { router_id, subnet_id: routed.subnet_id });
const boot = (...nets) => d.create(SERVER, vm(nets.map(({ uuid }) => ({ uuid }))));
const allocate = async () => (await d.create(FLOATING_IP, { pool: "public" })).state;

test("an interface needs a port or a network", async () => {
  expect((await d.resource(NIC).tryPlan({ instance_id: "i" })).errors.join()).toMatch(/or network_id is required/);
  await expect(d.import(NIC, "just-a-port")).rejects.toThrow("<instance id>/<port id>");
});

test("several interfaces attach to one server at once", async () => {
  const server = await boot(inner);
  const nics = await Promise.all(
    [1, 2, 3].map(() => d.create(NIC, { instance_id: server.id, network_id: inner.uuid })),
  );
  expect(await attached(server)).toHaveLength(4);
  await Promise.all(nics.map((nic) => nic.destroy()));
  expect(await attached(server)).toEqual(reported(server));
});

test("an interface keeps its id when the read after it fails, or its reply is lost", async () => {
  const server = await boot(inner);
  const config = { instance_id: server.id, network_id: inner.uuid };
  const nic = d.resource(NIC);
  const heal = d.inject({ method: "GET", path: /os-interface\/./, respond: { status: 403 } });
  expect((await nic.tryApply(config)).errors).toHaveLength(1);
  heal();
  await nic.destroy();
  d.inject({ method: "POST", path: /os-interface/, times: 1, loseReply: "reset" });
  const { port_id } = (await d.create(NIC, config)).state;
  expect(await attached(server)).toEqual([...reported(server), port_id].sort());
});

test("a port that has moved to another server stays there", async () => {
  const [one, two] = [await boot(inner), await boot(inner)];
  const port_id = await newPort(d, { network_id: inner.uuid });
  const nic = await d.create(NIC, { instance_id: one.id, port_id });
  await detachByHand(one, port_id);
  await d.create(NIC, { instance_id: two.id, port_id });
  expect((await nic.in(d).plan({ instance_id: one.id, port_id })).action).toBe("create");
  expect((await nic.tryDestroy({ refresh: false })).errors).toEqual([]);
  expect(await attached(two)).toContain(port_id);
});

test("both attachments are destroyed after their server has gone", async () => {
  const server = await boot(routed);
  const nic = await d.create(NIC, { instance_id: server.id, network_id: inner.uuid });
  const link = await d.create(ASSOCIATE, { instance_id: server.id, floating_ip: (await allocate()).address });
  await server.destroy();
  for (const each of [nic, link]) expect((await each.tryDestroy({ refresh: false })).errors).toEqual([]);
});

test("a floating IP takes the first routed port, or the one with the given address", async () => {
  const [server, { id, address }] = [await boot(inner, routed, routed), await allocate()];
  const config = { floating_ip: address, instance_id: server.id, wait_until_associated: true };
  const [, second, third] = server.state.network;
  const link = await d.create(ASSOCIATE, config);
  expect([link.id, (await show("floatingips", id)).port_id]).toEqual([`${address}/${server.id}/`, second.port]);
  await link.settles(config);
  await link.settles({ ...config, fixed_ip: second.fixed_ip_v4 });
  await link.apply({ ...config, fixed_ip: third.fixed_ip_v4 });
  expect(link.id).toBe(`${address}/${server.id}/${third.fixed_ip_v4}`);
  expect((await show("floatingips", id)).port_id).toBe(third.port);
  const { errors } = await d.resource(ASSOCIATE).tryApply({ ...config, fixed_ip: "10.9.9.9" });
  expect(errors.join()).toContain(`no port with 10.9.9.9. It has ${server.state.access_ip_v4}`);
});

test("a floating IP waits for the router interface", async () => {
  const late = await net(d, 3);
  const [server, { id, address }] = [await boot(late), await allocate()];
  const after = () => d.create(INTERFACE, { router_id, subnet_id: late.subnet_id });
  d.inject({ method: "PUT", path: /floatingips/, times: 1, after });
  await d.create(ASSOCIATE, { floating_ip: address, instance_id: server.id });
  expect((await show("floatingips", id)).port_id).toBe(reported(server)[0]);
});

test("state from upstream 1.x plans nothing, and a floating IP that has moved stays", async () => {
  const [one, two, { id, address }] = [await boot(routed), await boot(routed), await allocate()];
  const config = { floating_ip: address, instance_id: one.id };
  await d.create(ASSOCIATE, config);
  const old = d.open(ASSOCIATE, { ...config, id: `${address}/${one.id}/`, fixed_ip: "", region: "RegionOne" });
  await old.settles(config);
  await d.create(ASSOCIATE, { ...config, instance_id: two.id });
  await old.tryDestroy({ refresh: false });
  expect((await show("floatingips", id)).port_id).toBe(reported(two)[0]);
});
