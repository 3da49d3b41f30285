// Each argument is sent or refused, and false and 0 are real values.
import { expect, test } from "vitest";
import {
  FLOATING_IP,
  GROUP,
  lan,
  NETWORK,
  neutron,
  newGroup,
  PORT,
  publicId,
  ROUTER,
  RULE,
  SUBNET,
  show,
} from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";
import { aToken } from "../support/proof.ts";

const onNetwork = async (d) => ({ network_id: (await lan(d)).network_id });
const kinds = {
  [NETWORK]: ["networks", async () => ({})],
  [ROUTER]: ["routers", async () => ({})],
  [GROUP]: ["security-groups", async () => ({ name: "g" })],
  [FLOATING_IP]: ["floatingips", async () => ({ pool: "public" })],
  [PORT]: ["ports", onNetwork],
  [SUBNET]: ["subnets", async (d) => ({ ...(await onNetwork(d)), cidr: "10.1.0.0/24" })],
};

test.each([
  [NETWORK, "admin_state_up"],
  [NETWORK, "port_security_enabled"],
  [ROUTER, "admin_state_up"],
  [PORT, "admin_state_up"],
  [PORT, "port_security_enabled"],
  [SUBNET, "enable_dhcp"],
  [GROUP, "stateful"],
])("%s: %s = false is sent on create and on update", async (type, name) => {
  const d = await driver();
  const [path, ground] = kinds[type];
  const base = await ground(d);
  const it = await d.create(type, { ...base, [name]: false });
  expect((await show(path, it.id))[name]).toBe(false);
  for (const value of [true, false]) {
    await it.updates({ ...base, [name]: value });
    expect((await show(path, it.id))[name]).toBe(value);
  }
});

test.each([
  [NETWORK, "name", "x", ""],
  [NETWORK, "description", "x", ""],
  [NETWORK, "tags", ["x"], []],
  [ROUTER, "name", "x", ""],
  [FLOATING_IP, "description", "x", ""],
  [SUBNET, "dns_nameservers", ["192.0.2.1"], []],
  [SUBNET, "dns_publish_fixed_ip", true, false],
  [PORT, "allowed_address_pairs", [{ ip_address: "10.0.0.8" }], []],
  [PORT, "extra_dhcp_option", [{ name: "mtu", value: "1400" }], []],
])("%s: dropping %s clears it", async (type, name, value, cleared) => {
  const d = await driver();
  const [path, ground] = kinds[type];
  const base = await ground(d);
  const it = await d.create(type, { ...base, [name]: value });
  await it.updates(base);
  expect((await show(path, it.id))[name.replace("option", "opts")]).toEqual(cleared);
});

test("what is unset is left out of the request", async () => {
  const d = await driver();
  const config = await onNetwork(d);
  const { state } = await d.create(PORT, config);
  expect([d.writes().at(-1).body, state.admin_state_up]).toEqual([{ port: config }, true]);
});

test.each([false, true])("SNAT can be off from the start, with the gateway set later: %s", async (later) => {
  const d = await driver({ user: "admin" });
  const vendor_options = [{ set_router_gateway_after_create: later }];
  const { id } = await d.create(ROUTER, { external_network_id: publicId, enable_snat: false, vendor_options });
  expect((await show("routers", id)).external_gateway_info).toMatchObject({ network_id: publicId, enable_snat: false });
  expect(d.writes().map(({ method }) => method)).toEqual(["POST", "PUT"]);
  // The token's removal rides on the gateway's write.
  expect(Object.keys(d.writes()[1].body.router)).toEqual(["description", ...(later ? ["external_gateway_info"] : [])]);
});

test("omitting the gateway keeps it, and an empty one removes it", async () => {
  const d = await driver();
  const router = await d.create(ROUTER, { external_network_id: publicId });
  await router.settles({});
  await router.updates({ external_network_id: "" });
  expect((await show("routers", router.id)).external_gateway_info).toBeNull();
});

test("an empty external_network_id leaves a gateway that was set outside, until it is an edit", async () => {
  const d = await driver();
  const empty = { external_network_id: "" };
  const made = await d.create(ROUTER, empty);
  await neutron.put(`routers/${made.id}`, { router: { external_gateway_info: { network_id: publicId } } });
  const upstreams = [made.state, { ...made.state, external_network_id: publicId }].map((state) =>
    d.open(ROUTER, { ...state, external_gateway: null }),
  );
  for (const router of [made, ...upstreams]) {
    expect(await router.plan(empty)).toMatchObject({ action: "none", warnings: [expect.stringMatching(/it stays/)] });
  }
  expect((await (await d.import(ROUTER, made.id)).plan(empty)).action).toBe("update");
  await neutron.put(`routers/${made.id}`, { router: { external_gateway_info: {} } });
  await upstreams[0].updates({ external_network_id: publicId });
  await upstreams[0].updates(empty);
  expect((await show("routers", made.id)).external_gateway_info).toBeNull();
});

test("an ICMP code of 0 is sent", async () => {
  const d = await driver();
  const range = { port_range_min: 8, port_range_max: 0 };
  const base = { security_group_id: await newGroup(d), direction: "ingress", ethertype: "IPv4", protocol: "icmp" };
  expect(await show("security-group-rules", (await d.create(RULE, { ...base, ...range })).id)).toMatchObject(range);
});

test("port security goes off together with the groups", async () => {
  const d = await driver();
  const base = await onNetwork(d);
  const port = await d.create(PORT, { ...base, security_group_ids: [await newGroup(d)] });
  await port.updates({ ...base, port_security_enabled: false, no_security_groups: true });
  expect(await show("ports", port.id)).toMatchObject({ port_security_enabled: false, security_groups: [] });
});

test("value_specs reach the create request", async () => {
  const d = await driver();
  await d.create(NETWORK, { value_specs: { port_security_enabled: "false", dns_domain: "raw." } });
  expect(d.writes()[0].body).toEqual({
    network: { description: aToken, port_security_enabled: false, dns_domain: "raw." },
  });
});

test.each(["a b", "a/b", "a?b#c", "100%", "é", "x.json", ".."])(
  "the tag %j is added and removed as it is",
  async (tag) => {
    const d = await driver();
    const network = await d.create(NETWORK, { tags: ["stays"] });
    await network.updates({ tags: ["stays", tag] });
    expect((await show("networks", network.id)).tags.sort()).toEqual(["stays", tag].sort());
    await network.updates({ tags: ["stays"] });
    expect((await show("networks", network.id)).tags).toEqual(["stays"]);
  },
);
