// What happens around a healthy object never plans its destruction, and an update touches only what it owns.
import { expect, test } from "vitest";
import {
  ASSOCIATION,
  apiRoute,
  FLOATING_IP,
  GROUP,
  lan,
  NETWORK,
  newGroup,
  newPolicy,
  newPort,
  operator,
  PORT,
  publicId,
  ROUTE,
  ROUTER,
  RULE,
  route,
  routedLan,
  SUBNET,
  SUBNET_ROUTE,
  show,
} from "../services/network/networking.ts";
import { driver, UNKNOWN } from "../support/driver.ts";

test("a router's description changes alone, and its routes stay", async () => {
  const d = await driver();
  const { router_id } = await routedLan(d);
  await d.create(ROUTE, { router_id, ...route(1) });
  const router = await d.import(ROUTER, router_id);
  d.mark();
  await router.updates({ external_network_id: publicId, description: "new" });
  expect(d.writes().map(({ body }) => body)).toEqual([{ router: { description: "new" } }]);
  expect((await show("routers", router_id)).routes).toEqual([apiRoute(1)]);
});

test("a subnet's name changes alone, and its host routes stay", async () => {
  const d = await driver();
  const config = { network_id: (await d.create(NETWORK, {})).id, cidr: "10.0.0.0/24" };
  const subnet = await d.create(SUBNET, config);
  await d.create(SUBNET_ROUTE, { subnet_id: subnet.id, ...route(1) });
  await subnet.updates({ ...config, name: "new" });
  expect(await show("subnets", subnet.id)).toMatchObject({ name: "new", host_routes: [apiRoute(1)] });
});

test("a floating IP's description changes, and its association stays", async () => {
  const d = await driver();
  const port_id = await newPort(d, await routedLan(d));
  const ip = await d.create(FLOATING_IP, { pool: "public" });
  await d.create(ASSOCIATION, { floating_ip: ip.state.address, port_id });
  await ip.updates({ pool: "public", description: "new" });
  expect(await show("floatingips", ip.id)).toMatchObject({ description: "new", port_id });
});

test("renaming the external network costs nobody their address", async () => {
  const d = await driver({ user: "admin" });
  const network_id = (await d.create(NETWORK, { name: "before", external: true })).id;
  await d.create(SUBNET, { network_id, cidr: "198.51.100.0/24" });
  const ip = await d.create(FLOATING_IP, { pool: "before" });
  await operator.put(`networks/${network_id}`, { network: { name: "after" } });
  for (const pool of ["before", "after", network_id]) await ip.settles({ pool });
  expect((await ip.plan({ pool: "public" })).action).toBe("replace");
});

test("a port that a server has taken is not replaced", async () => {
  const d = await driver();
  const config = { network_id: (await lan(d)).network_id, binding: [{ vnic_type: "normal" }] };
  const port = await d.create(PORT, config);
  const taken = { device_owner: "compute:nova", device_id: "server" };
  await operator.put(`ports/${port.id}`, { port: { ...taken, "binding:host_id": "host" } });
  await port.settles(config);
  await port.updates({ ...config, name: "new" });
  expect(await show("ports", port.id)).toMatchObject({ ...taken, "binding:host_id": "host" });
});

test("a port keeps its address when it gains a second one", async () => {
  const d = await driver();
  const { network_id, subnet_id } = await lan(d);
  const port = await d.create(PORT, { network_id, fixed_ip: [{ subnet_id }] });
  const [first] = port.state.all_fixed_ips;
  await port.updates({ network_id, fixed_ip: [{ subnet_id }, { subnet_id, ip_address: "10.0.0.77" }] });
  expect(port.state.all_fixed_ips).toEqual([first, "10.0.0.77"]);
});

test("a change of the gateway's address keeps SNAT off and the QoS policy, and a change of SNAT keeps the address", async () => {
  const d = await driver({ user: "admin" });
  const [external_network_id, qos_policy_id] = [publicId, await newPolicy()];
  const router = await d.create(ROUTER, {
    external_network_id,
    enable_snat: false,
    external_qos_policy_id: qos_policy_id,
  });
  const external_fixed_ip = [{ ip_address: "203.0.113.200" }];
  const gateway = async () => (await show("routers", router.id)).external_gateway_info;
  await router.updates({ external_network_id, external_fixed_ip });
  expect(await gateway()).toMatchObject({ enable_snat: false, qos_policy_id, external_fixed_ips: external_fixed_ip });
  await router.updates({ external_network_id, enable_snat: true });
  expect(await gateway()).toMatchObject({ enable_snat: true, qos_policy_id, external_fixed_ips: external_fixed_ip });
});

test("a router moves to another external network without its old address", async () => {
  const d = await driver({ user: "admin" });
  const other = (await d.create(NETWORK, { external: true })).id;
  await d.create(SUBNET, { network_id: other, cidr: "198.51.100.0/24" });
  const router = await d.create(ROUTER, { external_network_id: publicId });
  await router.updates({ external_network_id: other });
  expect(router.state.external_fixed_ip).toMatchObject([{ ip_address: expect.stringMatching(/^198\.51\.100\./) }]);
});

test("a change of timeouts sends nothing", async () => {
  const d = await driver();
  const network = await d.create(NETWORK, {});
  d.mark();
  await network.updates({ timeouts: { delete: "1h" } });
  expect(d.writes()).toEqual([]);
});

// Each row gives a configuration, the argument that is unknown in the plan, and its value at apply.
test.each([
  ["a network's name", NETWORK, async () => [{ name: "a" }, "name", "b"]],
  ["a network's name, unchanged", NETWORK, async () => [{ name: "a" }, "name", "a"]],
  ["tags, unchanged", NETWORK, async () => [{ tags: ["a"] }, "tags", ["a"]]],
  ["a gateway, unchanged", ROUTER, async () => [{ external_network_id: publicId }, "external_network_id", publicId]],
  ["a gateway by its former name", ROUTER, async () => [{}, "external_gateway", publicId]],
  [
    "a gateway by its former name, unchanged",
    ROUTER,
    async () => [{ external_gateway: publicId }, "external_gateway", publicId],
  ],
  [
    "a subnet's gateway",
    SUBNET,
    async (d) => [{ network_id: (await lan(d)).network_id, cidr: "10.1.0.0/24" }, "gateway_ip", "10.1.0.9"],
  ],
  [
    "a subnet's gateway, which turns out unset",
    SUBNET,
    async (d) => [{ network_id: (await lan(d)).network_id, cidr: "10.1.0.0/24", no_gateway: true }, "gateway_ip", null],
  ],
  [
    "a port's groups",
    PORT,
    async (d) => [{ network_id: (await lan(d)).network_id }, "security_group_ids", [await newGroup(d)]],
  ],
  [
    "a port's addresses",
    PORT,
    async (d) => [{ network_id: (await lan(d)).network_id }, "fixed_ip", [{ ip_address: "10.0.0.50" }]],
  ],
  [
    "a floating IP's port",
    FLOATING_IP,
    async (d) => [{ pool: "public" }, "port_id", await newPort(d, await routedLan(d))],
  ],
])("a plan in which %s is unknown holds at apply", async (_, type, arrange) => {
  const d = await driver();
  const [config, name, value] = await arrange(d);
  const it = await d.create(type, config);
  const saved = await it.plan({ ...config, [name]: UNKNOWN });
  expect(saved.action).toBe("update");
  await it.apply({ ...config, [name]: value }, saved);
  await it.settles({ ...config, [name]: value });
});

test.each(["old", "new"])("a plan for an imported group holds if its unknown name turns out %s", async (name) => {
  const d = await driver();
  const config = { name: "old", delete_default_rules: true };
  const group = await d.import(GROUP, (await d.create(GROUP, config)).id);
  await group.apply({ ...config, name }, await group.plan({ ...config, name: UNKNOWN }));
  await group.settles({ ...config, name });
});

test("a rule whose group is still unknown is replaced, and the plan holds", async () => {
  const d = await driver();
  const config = { security_group_id: await newGroup(d), direction: "ingress", ethertype: "IPv4" };
  const rule = await d.create(RULE, config);
  const saved = await rule.plan({ ...config, security_group_id: UNKNOWN });
  const old = rule.id;
  await rule.apply({ ...config, security_group_id: await newGroup(d) }, saved);
  expect([saved.action, rule.id === old]).toEqual(["replace", false]);
});

test.each(["old", "new"])(
  "a plan for an imported network holds if its hidden value_specs are unknown and its name is %s",
  async (name) => {
    const d = await driver();
    const network = await d.import(NETWORK, (await d.create(NETWORK, { name: "old" })).id);
    const config = { name, value_specs: { mtu: "1400" } };
    await network.apply(config, await network.plan({ name, value_specs: UNKNOWN }));
    await network.settles(config);
  },
);
