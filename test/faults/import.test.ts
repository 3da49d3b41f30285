// After an import, a configuration that states what exists plans nothing, and one that omits an argument leaves it alone.
import { describe, expect, test } from "vitest";
import { driver } from "../support/driver.ts";
import {
  apiRoute,
  FLOATING_IP,
  GROUP,
  INTERFACE,
  lan,
  NETWORK,
  neutron,
  newGroup,
  newPolicy,
  newPort,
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
  samples,
  show,
} from "./networking.ts";

const labels = { description: "d", tags: ["a", "b"] };
const rule = async (d) => ({ security_group_id: await newGroup(d), direction: "ingress", ethertype: "IPv4" });

test.each(samples)("$type imports, plans nothing, and can be destroyed", async ({ type, config: arrange }) => {
  const d = await driver();
  const config = await arrange(d);
  const it = await d.import(type, ` ${(await d.create(type, config)).id}\n`);
  await it.settles(config);
  await it.destroy();
});

// Each row gives the required arguments, and the optional ones.
describe.each([
  [
    NETWORK,
    async () => [
      {},
      { ...labels, name: "n", mtu: 1400, admin_state_up: false, shared: true, value_specs: { dns_domain: "a." } },
    ],
  ],
  [
    SUBNET,
    async (d) => [
      { network_id: (await lan(d)).network_id },
      { ...labels, cidr: "10.1.0.0/24", enable_dhcp: false, no_gateway: true, dns_nameservers: ["192.0.2.1"] },
    ],
  ],
  [
    SUBNET,
    async (d) => [
      { network_id: (await lan(d)).network_id },
      { cidr: "fd00::/64", ip_version: 6, ipv6_ra_mode: "slaac", ipv6_address_mode: "slaac" },
    ],
  ],
  [
    PORT,
    async (d) => {
      const { network_id, subnet_id } = await lan(d);
      const lists = {
        allowed_address_pairs: [{ ip_address: "10.0.0.8" }],
        extra_dhcp_option: [{ name: "mtu", value: "1400" }],
      };
      return [
        { network_id },
        {
          ...labels,
          ...lists,
          fixed_ip: [{ subnet_id }],
          security_group_ids: [await newGroup(d)],
          binding: [{ vnic_type: "direct" }],
        },
      ];
    },
  ],
  [PORT, async (d) => [{ network_id: (await lan(d)).network_id }, { no_fixed_ip: true, no_security_groups: true }]],
  [
    ROUTER,
    async () => [
      {},
      {
        ...labels,
        external_network_id: publicId,
        enable_snat: false,
        external_qos_policy_id: await newPolicy(),
        vendor_options: [{ set_router_gateway_after_create: true }],
      },
    ],
  ],
  [GROUP, async () => [{ name: "g" }, { ...labels, stateful: false, delete_default_rules: true }]],
  [
    FLOATING_IP,
    async (d) => [
      { pool: "public" },
      {
        ...labels,
        port_id: await newPort(d, await routedLan(d)),
        subnet_id: (await show("networks", publicId)).subnets[0],
      },
    ],
  ],
  [
    RULE,
    async (d) => [
      await rule(d),
      { description: "d", protocol: "tcp", port_range_min: 22, port_range_max: 22, remote_ip_prefix: "192.0.2.7" },
    ],
  ],
])("%s with many arguments (%#)", (type, arrange) => {
  async function imported() {
    const d = await driver({ user: "admin" });
    const [required, optional] = await arrange(d);
    const it = await d.import(type, (await d.create(type, { ...required, ...optional })).id);
    d.mark();
    return { d, it, required, optional };
  }

  test("plans nothing with all of them, none of them, or any one left out", async () => {
    const { it, required, optional } = await imported();
    await it.settles({ ...required, ...optional });
    await it.settles(required);
    for (const name of Object.keys(optional)) {
      const plan = await it.tryPlan({ ...required, ...optional, [name]: null });
      // Some arguments are refused without another.
      if (!/needs|must be at least/.test(plan.errors.join())) expect([name, plan.changed]).toEqual([name, []]);
    }
  });

  if (type === RULE) return;
  test.each([true, false])("an update that states the others (%s) sends nothing more", async (stated) => {
    const { d, it, required, optional } = await imported();
    await it.updates({ ...required, ...(stated && optional), description: "new" });
    // Neutron binds a floating IP anew at every update, so its present binding may go along.
    const sent = d.writes().flatMap(({ body }) => Object.values(body));
    expect(sent.map(({ port_id, fixed_ip_address, ...rest }) => rest)).toEqual([{ description: "new" }]);
    expect(it.state.port_id).toBe(optional.port_id);
  });
});

test("once an apply has stated an argument, omitting it clears it", async () => {
  const d = await driver();
  const it = await d.import(NETWORK, (await d.create(NETWORK, { name: "n", description: "d" })).id);
  await it.updates({ name: "m" });
  await it.updates({});
  expect(await show("networks", it.id)).toMatchObject({ name: "", description: "d" });
});

test("an import never leads to removing a tag", async () => {
  const d = await driver();
  const it = await d.import(NETWORK, (await d.create(NETWORK, { tags: ["ours", "foreign"] })).id);
  await it.settles({ tags: ["ours"] });
  await it.updates({ tags: ["ours"], name: "renamed" });
  await it.updates({ tags: ["ours", "new"], name: "renamed" });
  expect((await show("networks", it.id)).tags.sort()).toEqual(["foreign", "new", "ours"]);
});

test("a port that is imported with some of its addresses on a SLAAC network keeps settling", async () => {
  const d = await driver();
  const { network_id, subnet_id } = await lan(d);
  await d.create(SUBNET, {
    network_id,
    cidr: "fd00::/64",
    ip_version: 6,
    ipv6_ra_mode: "slaac",
    ipv6_address_mode: "slaac",
  });
  const config = { network_id, fixed_ip: [{ subnet_id }] };
  const it = await d.import(PORT, (await d.create(PORT, config)).id);
  await it.settles(config);
  await it.updates({ ...config, name: "renamed" });
  expect(it.state.all_fixed_ips).toHaveLength(2);
});

test("an imported association removes no group that it does not list", async () => {
  const d = await driver();
  const [listed, foreign, added] = [await newGroup(d), await newGroup(d), await newGroup(d)];
  const port_id = (
    await d.create(PORT, { network_id: (await lan(d)).network_id, security_group_ids: [listed, foreign] })
  ).id;
  const it = await d.import(PORT_GROUPS, port_id);
  await it.settles({ port_id, security_group_ids: [listed] });
  await it.updates({ port_id, security_group_ids: [listed, added] });
  await it.destroy();
  expect((await show("ports", port_id)).security_groups.sort()).toEqual([listed, foreign].sort());
});

test("an imported set of routes shows in the plan each route that it would remove", async () => {
  const d = await driver();
  const { router_id } = await routedLan(d);
  await neutron.put(`routers/${router_id}`, { router: { routes: [apiRoute(1), apiRoute(2)] } });
  const it = await d.import(ROUTES, router_id);
  await it.settles({ router_id });
  expect(it.state.routes).toHaveLength(2);
  await it.updates({ router_id, routes: [route(1)] });
  expect((await show("routers", router_id)).routes).toEqual([apiRoute(1)]);
});

test("an interface imports whether it is configured by subnet or by port", async () => {
  const d = await driver();
  const { subnet_id } = await lan(d);
  const router_id = (await d.create(ROUTER, {})).id;
  const it = await d.import(INTERFACE, (await d.create(INTERFACE, { router_id, subnet_id })).id);
  await it.settles({ router_id, subnet_id });
  await it.settles({ router_id, port_id: it.id });
});

test("a real difference after an import still replaces", async () => {
  const d = await driver();
  const config = await rule(d);
  const it = await d.import(RULE, (await d.create(RULE, config)).id);
  expect((await it.plan({ ...config, protocol: "tcp" })).action).toBe("replace");
});

test.each([
  [NETWORK, "nothing", /"nothing".*no such object/],
  [NETWORK, "../subnets", /no such object/],
  [NETWORK, "", /must have the form <id>/],
  [ROUTE, "a-route-nonsense", /must have the form/],
])("%s refuses the import id %j", async (type, id, message) => {
  await expect((await driver()).import(type, id)).rejects.toThrow(message);
});
