// Drift in a configured value is planned and repaired. What others added is left alone.
import { expect, test } from "vitest";
import {
  ASSOCIATION,
  apiRoute,
  FLOATING_IP,
  GROUP,
  lan,
  NETWORK,
  neutron,
  newGroup,
  newPolicy,
  newPort,
  operator,
  PORT,
  PORT_GROUPS,
  publicId,
  ROUTE,
  ROUTER,
  ROUTES,
  RULE,
  route,
  routedLan,
  SUBNET,
  SUBNET_ROUTE,
  show,
} from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";

const port = (more) => async (d) => {
  const { network_id, subnet_id } = await lan(d);
  return { network_id, ...(await more(d, subnet_id)) };
};
const subnet = (more) => async (d) => ({ network_id: (await lan(d)).network_id, cidr: "10.1.0.0/24", ...more });
const gateway = (more) => ({ external_gateway_info: { network_id: publicId, ...more } });
const pool = (start, end) => [{ start: `10.1.0.${start}`, end: `10.1.0.${end}` }];

// Each row gives the argument, a configuration, and somebody else's write.
test.each([
  [NETWORK, "name", async () => ({ name: "a" }), { name: "b" }],
  [NETWORK, "description", async () => ({}), { description: "b" }],
  [NETWORK, "admin_state_up", async () => ({ admin_state_up: false }), { admin_state_up: true }],
  [NETWORK, "mtu", async () => ({ mtu: 1400 }), { mtu: 1300 }],
  [NETWORK, "qos_policy_id", async () => ({ qos_policy_id: await newPolicy() }), { qos_policy_id: null }],
  [SUBNET, "enable_dhcp", subnet({}), { enable_dhcp: false }],
  [SUBNET, "gateway_ip", subnet({ gateway_ip: "10.1.0.1" }), { gateway_ip: null }],
  [SUBNET, "no_gateway", subnet({ no_gateway: true, allocation_pool: pool(5, 9) }), { gateway_ip: "10.1.0.1" }],
  [SUBNET, "allocation_pool", subnet({ allocation_pool: pool(5, 9) }), { allocation_pools: pool(5, 20) }],
  [SUBNET, "dns_nameservers", subnet({ dns_nameservers: ["192.0.2.1"] }), { dns_nameservers: [] }],
  [
    PORT,
    "security_group_ids",
    port(async (d) => ({ security_group_ids: [await newGroup(d)] })),
    { security_groups: [] },
  ],
  [PORT, "fixed_ip", port((_, subnet_id) => ({ fixed_ip: [{ subnet_id }] })), { fixed_ips: [] }],
  [
    PORT,
    "fixed_ip",
    port(() => ({ fixed_ip: [{ ip_address: "10.0.0.7" }] })),
    { fixed_ips: [{ ip_address: "10.0.0.8" }] },
  ],
  [PORT, "no_fixed_ip", port(() => ({ no_fixed_ip: true })), { fixed_ips: [{ ip_address: "10.0.0.8" }] }],
  [
    PORT,
    "allowed_address_pairs",
    port(() => ({ allowed_address_pairs: [{ ip_address: "10.0.0.8" }] })),
    { allowed_address_pairs: [] },
  ],
  [
    PORT,
    "extra_dhcp_option",
    port(() => ({ extra_dhcp_option: [{ name: "mtu", value: "1400" }] })),
    { extra_dhcp_opts: [{ opt_name: "mtu", opt_value: "9" }] },
  ],
  [PORT, "binding", port(() => ({ binding: [{ host_id: "a" }] })), { "binding:host_id": "b" }],
  [ROUTER, "external_network_id", async () => ({ external_network_id: publicId }), { external_gateway_info: {} }],
  [
    ROUTER,
    "enable_snat",
    async () => ({ external_network_id: publicId, enable_snat: false }),
    gateway({ enable_snat: true }),
  ],
  [
    ROUTER,
    "external_qos_policy_id",
    async () => ({ external_network_id: publicId, external_qos_policy_id: await newPolicy() }),
    gateway({ qos_policy_id: null }),
  ],
  [
    FLOATING_IP,
    "port_id",
    async (d) => ({ pool: "public", port_id: await newPort(d, await routedLan(d)) }),
    { port_id: null },
  ],
])("%s: drift in %s is repaired", async (type, name, arrange, change) => {
  const d = await driver({ user: "admin" });
  const config = await arrange(d);
  const it = await d.create(type, config);
  const before = it.state[name];
  const kind = type.split("_")[1];
  await operator.put(`${kind}s/${it.id}`, { [kind]: change });
  expect((await it.updates(config)).changed).toContain(name);
  expect(it.state[name]).toEqual(before);
});

test("a group that another adds to a port with none stays, until port security is turned off", async () => {
  const d = await driver();
  const config = { network_id: (await lan(d)).network_id, no_security_groups: true };
  const it = await d.create(PORT, config);
  await neutron.put(`ports/${it.id}`, { port: { security_groups: [await newGroup(d)] } });
  await it.settles(config);
  await it.updates({ ...config, port_security_enabled: false });
  expect((await show("ports", it.id)).security_groups).toEqual([]);
});

test("a foreign group stays on a port, also when ours is swapped", async () => {
  const d = await driver();
  const [ours, next, foreign] = [await newGroup(d), await newGroup(d), await newGroup(d)];
  const { network_id } = await lan(d);
  const it = await d.create(PORT, { network_id, security_group_ids: [ours] });
  await neutron.put(`ports/${it.id}`, { port: { security_groups: [ours, foreign] } });
  await it.settles({ network_id, security_group_ids: [ours] });
  await it.updates({ network_id, security_group_ids: [next] });
  expect((await show("ports", it.id)).security_groups.sort()).toEqual([next, foreign].sort());
});

test("a lost tag comes back, and a foreign one stays", async () => {
  const d = await driver();
  const network = await d.create(NETWORK, { tags: ["ours"] });
  await neutron.put(`networks/${network.id}/tags`, { tags: ["foreign"] });
  await network.updates({ tags: ["ours"] });
  expect([network.state.tags, network.state.all_tags.sort()]).toEqual([["ours"], ["foreign", "ours"]]);
});

test("a rule that somebody adds to a group changes nothing", async () => {
  const d = await driver();
  const config = { name: "g", delete_default_rules: true };
  const group = await d.create(GROUP, config);
  await d.create(RULE, { security_group_id: group.id, direction: "ingress", ethertype: "IPv4" });
  await group.settles(config);
});

test.each([
  [SUBNET_ROUTE, "subnet", "host_routes"],
  [ROUTE, "router", "routes"],
])("%s: a route that was deleted by hand is made again, and a foreign one stays", async (type, owner, key) => {
  const d = await driver();
  const id = (await routedLan(d))[`${owner}_id`];
  const config = { [`${owner}_id`]: id, ...route(1) };
  const it = await d.create(type, config);
  await neutron.put(`${owner}s/${id}`, { [owner]: { [key]: [apiRoute(2)] } });
  expect((await it.plan(config)).action).toBe("create");
  await (await it.apply(config)).destroy();
  expect((await show(`${owner}s`, id))[key]).toEqual([apiRoute(2)]);
});

test("a set of routes repairs its own and leaves the others", async () => {
  const d = await driver();
  const { router_id } = await routedLan(d);
  const config = { router_id, routes: [route(1)] };
  const it = await d.create(ROUTES, config);
  await neutron.put(`routers/${router_id}`, { router: { routes: [apiRoute(2)] } });
  await it.updates(config);
  await it.destroy();
  expect((await show("routers", router_id)).routes).toEqual([apiRoute(2)]);
});

test("an enforced association removes a foreign group", async () => {
  const d = await driver();
  const config = { port_id: await newPort(d, await lan(d)), security_group_ids: [await newGroup(d)], enforce: true };
  const it = await d.create(PORT_GROUPS, config);
  await neutron.put(`ports/${it.id}`, { port: { security_groups: [await newGroup(d)] } });
  await it.updates(config);
  expect((await show("ports", it.id)).security_groups).toEqual(config.security_group_ids);
});

test("an address that was unbound by hand is bound again", async () => {
  const d = await driver();
  const ip = await d.create(FLOATING_IP, { pool: "public" });
  const config = { floating_ip: ip.state.address, port_id: await newPort(d, await routedLan(d)) };
  const it = await d.create(ASSOCIATION, config);
  await neutron.put(`floatingips/${ip.id}`, { floatingip: { port_id: null } });
  await it.apply(config);
  expect((await show("floatingips", ip.id)).port_id).toBe(config.port_id);
});

test("an object in ERROR gives a warning, and can still be destroyed", async () => {
  const d = await driver();
  const router = await d.create(ROUTER, {});
  d.sandbox.patch("routers", router.id, { status: "ERROR" });
  expect(await router.plan({})).toMatchObject({ action: "none", warnings: [expect.stringContaining("status ERROR")] });
  await router.destroy();
});
