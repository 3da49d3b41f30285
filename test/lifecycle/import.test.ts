// After an import, an omitted argument means what it means anywhere else, and a hidden one is only recorded.
import { describe, expect, test } from "vitest";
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
} from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";

const labels = { description: "d", tags: ["a", "b"] };
const rule = async (d) => ({ security_group_id: await newGroup(d), direction: "ingress", ethertype: "IPv4" });

test.each(samples)(
  "$type imports, settles without a write, and can be destroyed",
  async ({ type, config: arrange }) => {
    const d = await driver();
    const config = await arrange(d);
    const it = await d.import(type, ` ${(await d.create(type, config)).id}\n`);
    if (type === PORT_GROUPS) await d.records(it, config, "security_group_ids");
    await it.settles(config);
    await it.destroy();
  },
);

// Each row gives the required arguments, the optional ones, and those of them that the cloud hides.
describe.each([
  [
    NETWORK,
    async () => [
      {},
      { ...labels, name: "n", mtu: 1400, admin_state_up: false, shared: true, value_specs: { dns_domain: "a." } },
      ["value_specs"],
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
      ["vendor_options"],
    ],
  ],
  [
    GROUP,
    async () => [{ name: "g" }, { ...labels, stateful: false, delete_default_rules: true }, ["delete_default_rules"]],
  ],
  [
    FLOATING_IP,
    async (d) => [
      { pool: "public" },
      {
        ...labels,
        port_id: await newPort(d, await routedLan(d)),
        subnet_id: (await show("networks", publicId)).subnets[0],
      },
      ["subnet_id"],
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
    const [required, optional, hidden = []] = await arrange(d);
    const config = { ...required, ...optional };
    const created = await d.create(type, config);
    const it = await d.import(type, created.id);
    d.mark();
    return { d, it, created, config, optional, hidden };
  }

  test("records what is hidden, and plans for any other omission what a created one plans", async () => {
    const { d, it, created, config, optional, hidden } = await imported();
    if (hidden.length > 0) await d.records(it, config, ...hidden);
    await it.settles(config);
    // With or without these, a port keeps what it has.
    const idle = ["fixed_ip", "no_fixed_ip", "no_security_groups"];
    for (const name of Object.keys(optional)) {
      const [ours, theirs] = await Promise.all([it, created].map((each) => each.tryPlan({ ...config, [name]: null })));
      const expected = idle.includes(name) ? ["none", []] : [theirs.action, theirs.changed];
      expect([name, ours.action, ours.changed]).toEqual([name, ...expected]);
    }
  });

  if (type === RULE) return;
  test("an update that states the others sends nothing more", async () => {
    const { d, it, config } = await imported();
    await it.updates({ ...config, description: "new" });
    // Neutron binds a floating IP anew at every update, so its present binding may go along.
    const sent = d.writes().flatMap(({ body }) => Object.values(body));
    expect(sent.map(({ port_id, fixed_ip_address, ...rest }) => rest)).toEqual([{ description: "new" }]);
    expect(it.state.port_id).toBe(config.port_id);
  });
});

test("an imported port loses the address pairs, tags and description that its configuration omits", async () => {
  const d = await driver();
  const bare = { network_id: (await lan(d)).network_id };
  const config = { ...bare, ...labels, allowed_address_pairs: [{ ip_address: "0.0.0.0/0" }] };
  const it = await d.import(PORT, (await d.create(PORT, config)).id);
  await it.settles(config);
  expect((await it.updates(bare)).changed).toEqual(["all_tags", "allowed_address_pairs", "description", "tags"]);
  expect(await show("ports", it.id)).toMatchObject({ allowed_address_pairs: [], tags: [], description: "" });
});

test("a tag that is added after the import is somebody else's", async () => {
  const d = await driver();
  const it = await d.import(NETWORK, (await d.create(NETWORK, { tags: ["kept", "dropped"] })).id);
  await neutron.put(`networks/${it.id}/tags/foreign`);
  await it.updates({ tags: ["kept"] });
  expect((await show("networks", it.id)).tags.sort()).toEqual(["foreign", "kept"]);
});

test("a port with no_security_groups keeps an association's group: created, upstream's or imported", async () => {
  const d = await driver();
  const config = { network_id: (await lan(d)).network_id, no_security_groups: true };
  const port = await d.create(PORT, config);
  const ports = [port, d.open(PORT, port.state), await d.import(PORT, port.id)];
  const groups = { port_id: port.id, security_group_ids: [await newGroup(d)] };
  const association = await d.create(PORT_GROUPS, groups);
  for (const each of ports) await each.settles(config);
  await port.updates({ ...config, name: "renamed" });
  await association.settles(groups);
});

test.each([{ no_fixed_ip: true }, { fixed_ip: [{}] }])(
  "%j settles beside the address that SLAAC adds",
  async (none) => {
    const d = await driver();
    const { network_id } = await lan(d);
    const slaac = { ip_version: 6, ipv6_ra_mode: "slaac", ipv6_address_mode: "slaac" };
    const port = await d.create(PORT, { network_id, ...none });
    await d.create(SUBNET, { network_id, cidr: "fd00::/64", ...slaac });
    const emptied = await d.create(PORT, { network_id });
    await emptied.updates({ network_id, ...none });
    expect(emptied.state.all_fixed_ips).toEqual([expect.stringMatching(/^fd00:/)]);
    for (const each of [port, await d.import(PORT, emptied.id)]) await each.settles({ network_id, ...none });
  },
);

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
  await it.updates({ port_id, security_group_ids: [listed, added] });
  await it.destroy();
  expect((await show("ports", port_id)).security_groups.sort()).toEqual([foreign]);
});

test("an imported set of routes shows in the plan each route that it would remove", async () => {
  const d = await driver();
  const { router_id } = await routedLan(d);
  await neutron.put(`routers/${router_id}`, { router: { routes: [apiRoute(1), apiRoute(2)] } });
  const it = await d.import(ROUTES, router_id);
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
