// One run deletes an object under one address, and makes its like under another. The engine orders neither first.
import { expect, test, vi } from "vitest";
import { RestClient } from "../../src/cloud/rest/client.ts";
import { net, SERVER, vm } from "../services/compute/nics.ts";
import {
  ASSOCIATION,
  FLOATING_IP,
  lan,
  neutron,
  newGroup,
  newPort,
  PORT,
  PORT_GROUPS,
  ROUTE,
  ROUTES,
  RULE,
  route,
  routedLan,
  SUBNET,
  SUBNET_ROUTE,
  show,
} from "../services/network/networking.ts";
import { uniqueName } from "../support/cloud.ts";
import { driver, type Instance } from "../support/driver.ts";
import { createsFirst, movesLate } from "./same-run.ts";

const d = await driver();
const RULES = "networking_secgroup_rules_v2";
const { network_id, subnet_id, router_id } = await routedLan(d);
const rule = (port: number) => ({
  direction: "ingress",
  ethertype: "IPv4",
  protocol: "tcp",
  port_range_min: port,
  port_range_max: port,
});

async function newPool(): Promise<string> {
  const loadbalancer_id = (await d.create("lb_loadbalancer_v2", { vip_subnet_id: subnet_id })).id;
  return (await d.create("lb_pool_v2", { loadbalancer_id, protocol: "TCP", lb_method: "ROUND_ROBIN" })).id;
}
async function newShare(): Promise<string> {
  const network = { neutron_net_id: network_id, neutron_subnet_id: subnet_id };
  const share_network_id = (await d.create("sharedfilesystem_sharenetwork_v2", network)).id;
  return (await d.create("sharedfilesystem_share_v2", { name: "s", share_proto: "NFS", size: 1, share_network_id })).id;
}
const member = (n: number) => ({ address: `10.0.0.${n}`, protocol_port: 80 });

test.each([
  ["lb_member_v2", async () => ({ pool_id: await newPool(), ...member(5) })],
  [RULE, async () => ({ security_group_id: await newGroup(d), ...rule(22) })],
  [SUBNET, async () => ({ network_id, cidr: "10.7.0.0/24" })],
  [PORT, async () => ({ network_id, fixed_ip: [{ subnet_id, ip_address: "10.0.0.70" }] })],
  [SERVER, async () => vm([{ uuid: network_id, fixed_ip_v4: "10.0.0.71" }])],
  ["networking_router_interface_v2", async () => ({ router_id, subnet_id: (await net(d, 8)).subnet_id })],
  ["compute_keypair_v2", async () => ({ name: uniqueName() })],
  [ROUTE, async () => ({ router_id, ...route(1) })],
  [
    "sharedfilesystem_share_access_v2",
    async () => ({
      share_id: await newShare(),
      access_type: "ip",
      access_to: "10.0.0.9",
      access_level: "rw",
    }),
  ],
  [
    "compute_volume_attach_v2",
    async () => ({
      instance_id: (await d.create(SERVER, vm([{ uuid: network_id }]))).id,
      volume_id: (await d.create("blockstorage_volume_v3", { size: 1 })).id,
    }),
  ],
  [SUBNET_ROUTE, async () => ({ subnet_id, ...route(1) })],
  [
    "networking_portforwarding_v2",
    async () => ({
      floatingip_id: (await d.create(FLOATING_IP, { pool: "public" })).id,
      internal_port_id: (await d.create(PORT, { network_id, fixed_ip: [{ subnet_id, ip_address: "10.0.0.72" }] })).id,
      internal_ip_address: "10.0.0.72",
      protocol: "tcp",
      external_port: 22,
      internal_port: 22,
    }),
  ],
])("a %s that is refused as a duplicate is made once the run has deleted the other", async (type, config) => {
  await createsFirst(d, type, await config());
});

test("a route that is made again just after its delete stays", async () => {
  const config = { subnet_id: (await lan(d)).subnet_id, ...route(1) };
  const old = await d.create(SUBNET_ROUTE, config);
  // The delete looks at the subnet once more. That request waits here until the new route is there.
  const { fetch } = RestClient.prototype;
  let next: Promise<Instance> | undefined;
  d.mark();
  const fetches = vi.spyOn(RestClient.prototype, "fetch").mockImplementation(async function (
    this: RestClient,
    ...given
  ) {
    if (!next && d.writes().length > 0) {
      next = d.create(SUBNET_ROUTE, config);
      await next;
    }
    return fetch.apply(this, given);
  });
  await old.tryDestroy({ refresh: false }).finally(() => fetches.mockRestore());
  await (await next).settles(config);
});

test("a plain duplicate is tried twice, and fails with the service's words", async () => {
  const config = { network_id: (await lan(d)).network_id, cidr: "10.0.0.0/25" };
  d.mark();
  expect((await d.resource(SUBNET).tryApply(config)).errors.join()).toMatch(/overlaps with another subnet/);
  expect(d.writes()).toHaveLength(2);
});

test("a port that another server holds names that server and the way out", async () => {
  const config = vm([{ port: await newPort(d, { network_id }) }]);
  const { id } = await d.create(SERVER, config);
  const [error] = (await d.resource(SERVER).tryApply(config)).errors;
  expect(error).toMatch(new RegExp(`still in use.*held by the server ${id}.*create_before_destroy`, "s"));
});

test("a late delete leaves the routes that a new list has taken over", async () => {
  const { router_id } = await routedLan(d);
  const list = (...numbers: number[]) => ({ router_id, routes: numbers.map(route) });
  await movesLate(d, [ROUTES, list(1, 2)], [ROUTES, list(2, 3)]);
  await movesLate(d, [ROUTE, { router_id, ...route(4) }], [ROUTES, list(4)]);
  expect((await show("routers", router_id)).routes).toEqual([]);
});

test("a late delete leaves the rules that a new rule set has taken over", async () => {
  const security_group_id = await newGroup(d);
  const set = (...ports: number[]) => ({ security_group_id, rule: ports.map(rule) });
  await movesLate(d, [RULES, set(22, 80)], [RULES, set(80, 443)]);
  await movesLate(d, [RULE, { security_group_id, ...rule(22) }], [RULES, set(22)]);
  expect((await show("security-groups", security_group_id)).security_group_rules).toEqual([]);
});

test("a late delete leaves the members that a new list has taken over", async () => {
  const pool_id = await newPool();
  const list = (...numbers: number[]) => ({ pool_id, member: numbers.map(member) });
  await movesLate(d, ["lb_members_v2", list(1, 2)], ["lb_members_v2", list(2, 3)]);
  await movesLate(d, ["lb_member_v2", { pool_id, ...member(4) }], ["lb_members_v2", list(4)]);
});

test.each([false, true])("a late delete leaves a port's groups to a new association (enforce: %s)", async (enforce) => {
  const port_id = await newPort(d, { network_id });
  const [old, kept] = [await newGroup(d), await newGroup(d)];
  const groups = (...security_group_ids: string[]) => ({ port_id, security_group_ids, enforce });
  await movesLate(d, [PORT_GROUPS, groups(old, kept)], [PORT_GROUPS, groups(kept)]);
  expect((await show("ports", port_id)).security_groups).not.toContain(old);
});

test("a late delete leaves a floating IP to a new association of either kind", async () => {
  const server = await d.create(SERVER, vm([{ uuid: network_id }]));
  const floating_ip = (await d.create(FLOATING_IP, { pool: "public" })).state.address;
  const byPort = [ASSOCIATION, { floating_ip, port_id: server.state.network[0].port }] as const;
  const byServer = ["compute_floatingip_associate_v2", { floating_ip, instance_id: server.id }] as const;
  await movesLate(d, byPort, byServer);
  await movesLate(d, byServer, byPort);
});

test("a timeout of zero allows one try, and the error says how to free a server's NIC", async () => {
  const network_id = (await d.create("networking_network_v2", {})).id;
  const subnet = await d.create(SUBNET, { network_id, cidr: "10.9.0.0/24", timeouts: { delete: "0s" } });
  const server = await d.create(SERVER, vm([{ uuid: network_id }]));
  d.mark();
  expect((await subnet.tryDestroy()).errors.join()).toMatch(new RegExp(`${server.id}.*earlier apply.*-replace`));
  expect(d.writes()).toHaveLength(1);
  await server.destroy();
  await subnet.destroy();
});

test("a subnet that drops its pool is replaced, so that the pool can go in the same apply", async () => {
  const pool = (await neutron.post("subnetpools", { subnetpool: { name: "p", prefixes: ["10.20.0.0/16"] } }))
    .subnetpool;
  const config = { network_id: (await d.create("networking_network_v2", {})).id, cidr: "10.20.0.0/24" };
  const subnet = await d.create(SUBNET, { ...config, subnetpool_id: pool.id });
  expect((await subnet.plan(config)).action).toBe("replace");
  await subnet.apply(config);
  await neutron.delete(`subnetpools/${pool.id}`);
  await subnet.settles(config);
});
