// Plans compare meanings, and the state keeps the user's spelling.
import { expect, test } from "vitest";
import {
  FLOATING_IP,
  lan,
  NETWORK,
  newGroup,
  PORT,
  publicId,
  ROUTE,
  ROUTER,
  ROUTES,
  RULE,
  routedLan,
  SUBNET,
  SUBNET_ROUTE,
  show,
} from "../services/network/networking.ts";
import { driver, UNKNOWN } from "../support/driver.ts";

const rule = async (d) => ({ security_group_id: await newGroup(d), direction: "ingress", ethertype: "IPv4" });
const port = async (d) => ({ network_id: (await lan(d)).network_id });
const subnet = async (d) => ({ ...(await port(d)), cidr: "10.1.0.0/24" });
const router = async (d) => ({ router_id: (await routedLan(d)).router_id });
const hostRoute = async (d) => ({ subnet_id: (await lan(d)).subnet_id });
const nothing = async () => ({});
const v6 = { ethertype: "IPv6" };
const via = (destination_cidr) => ({ destination_cidr, next_hop: "10.0.0.9" });
const pairs = (...addresses) => ({ allowed_address_pairs: addresses.map((ip_address) => ({ ip_address })) });

test.each([
  [RULE, { remote_ip_prefix: "198.51.100.7" }, { remote_ip_prefix: "198.51.100.7/32" }, rule],
  [RULE, { remote_ip_prefix: "198.51.100.7/24" }, { remote_ip_prefix: "198.51.100.0/24" }, rule],
  [RULE, { ...v6, remote_ip_prefix: "2001:DB8:0::7" }, { ...v6, remote_ip_prefix: "2001:db8::7/128" }, rule],
  [RULE, { protocol: "112" }, { protocol: "vrrp" }, rule],
  [RULE, { protocol: "TCP" }, { protocol: "6" }, rule],
  [RULE, { protocol: "any" }, {}, rule],
  [RULE, { ...v6, protocol: "icmp" }, { ...v6, protocol: "ipv6-icmp" }, rule],
  [RULE, { protocol: "tcp", port_range_min: 1, port_range_max: 65535 }, { protocol: "tcp" }, rule],
  [RULE, { protocol: "icmp", port_range_min: 0, port_range_max: 0 }, { protocol: "icmp" }, rule],
  [RULE, { remote_ip_prefix: "0.0.0.0/0", remote_group_id: "" }, { remote_ip_prefix: "0.0.0.0/0" }, rule],
  [PORT, { mac_address: "FA:16:3E:00:00:AB" }, { mac_address: "fa:16:3e:00:00:ab" }, port],
  [PORT, pairs("10.0.0.8", "10.9.0.0/16"), pairs("10.9.0.0/16", "10.0.0.8/32"), port],
  [PORT, { dns_name: "Web" }, { dns_name: "web" }, port],
  [PORT, { security_group_ids: [], name: "", device_id: "", qos_policy_id: "", dns_name: "" }, {}, port],
  [PORT, { no_security_groups: false, no_fixed_ip: false, mac_address: "", tags: [], value_specs: {} }, {}, port],
  [
    SUBNET,
    { cidr: "FD00:0:0:1::/64", ip_version: 6, gateway_ip: "FD00:0:0:1::0001" },
    { cidr: "fd00:0:0:1::/64", ip_version: 6 },
    subnet,
  ],
  [SUBNET, { gateway_ip: "", subnetpool_id: "", prefix_length: 0, dns_nameservers: [], ipv6_ra_mode: "" }, {}, subnet],
  [SUBNET, { gateway_ip: "10.1.0.1", no_gateway: false }, {}, subnet],
  [NETWORK, { dns_domain: "Example.ORG." }, { dns_domain: "example.org." }, nothing],
  [
    NETWORK,
    { mtu: 0, description: "", tenant_id: "", region: "", transparent_vlan: false, availability_zone_hints: [] },
    {},
    nothing,
  ],
  [NETWORK, { tags: ["b", "a"] }, { tags: ["a", "b"] }, nothing],
  [ROUTER, { external_network_id: "", availability_zone_hints: [], external_subnet_ids: [] }, {}, nothing],
  [ROUTER, { external_gateway: publicId }, { external_network_id: publicId }, nothing],
  [FLOATING_IP, { pool: "public", port_id: "", address: "", subnet_id: "", fixed_ip: "" }, { pool: publicId }, nothing],
  [ROUTE, via("192.0.2.7"), via("192.0.2.7/32"), router],
  [ROUTES, { routes: [via("192.0.2.7")] }, { routes: [via("192.0.2.7/32")] }, router],
  [SUBNET_ROUTE, via("192.0.2.7"), via("192.0.2.7/32"), hostRoute],
])("%s: %j settles, and means the same as %j", async (type, written, equivalent, ground) => {
  const d = await driver();
  const base = await ground(d);
  const it = await d.create(type, { ...base, ...written });
  await it.settles({ ...base, ...written });
  await it.settles({ ...base, ...equivalent });
  await (await d.import(type, it.id)).settles({ ...base, ...written });
});

test("a pair that spells out the port's own MAC is the pair without one", async () => {
  const d = await driver();
  const base = await port(d);
  const it = await d.create(PORT, { ...base, ...pairs("10.0.0.8") });
  await it.settles({ ...base, allowed_address_pairs: [{ ip_address: "10.0.0.8", mac_address: it.state.mac_address }] });
});

test("lists that the cloud returns in another order settle", async () => {
  const d = await driver();
  const { network_id, subnet_id } = await lan(d);
  const fixed_ip = ["10.0.0.9", "10.0.0.5"].map((ip_address) => ({ subnet_id, ip_address }));
  const security_group_ids = [await newGroup(d), await newGroup(d)];
  const config = { network_id, fixed_ip, security_group_ids, tags: ["a", "b"], ...pairs("10.1.0.1", "10.1.0.2") };
  const it = await d.create(PORT, config);
  const before = it.state;
  d.inject({
    path: /ports\/./,
    rewrite({ port }) {
      for (const value of Object.values(port)) if (Array.isArray(value)) value.reverse();
    },
  });
  await it.settles(config);
  expect(it.state).toEqual(before);
});

test("the order of name servers does count", async () => {
  const d = await driver();
  const base = await subnet(d);
  const it = await d.create(SUBNET, { ...base, dns_nameservers: ["192.0.2.1", "192.0.2.2"] });
  await it.updates({ ...base, dns_nameservers: ["192.0.2.2", "192.0.2.1"] });
  expect((await show("subnets", it.id)).dns_nameservers).toEqual(["192.0.2.2", "192.0.2.1"]);
});

test("an empty ip_address leaves the choice to the cloud, and false beside groups is no conflict", async () => {
  const d = await driver();
  const { network_id, subnet_id } = await lan(d);
  const security_group_ids = [await newGroup(d)];
  const config = {
    network_id,
    fixed_ip: [{ subnet_id, ip_address: "" }],
    security_group_ids,
    no_security_groups: false,
  };
  const it = await d.create(PORT, config);
  await it.settles(config);
  expect(await show("ports", it.id)).toMatchObject({ fixed_ips: [{ subnet_id }], security_groups: security_group_ids });
});

test("a port with an empty list of groups gets the default one", async () => {
  const d = await driver();
  const it = await d.create(PORT, { ...(await port(d)), security_group_ids: [] });
  expect((await show("security-groups", it.state.all_security_group_ids[0])).name).toBe("default");
});

test("a binding profile is compared as JSON", async () => {
  const d = await driver({ user: "admin" });
  const base = await port(d);
  const it = await d.create(PORT, base);
  d.sandbox.patch("ports", it.id, { "binding:profile": { b: 1, a: [2] } });
  await it.settles({ ...base, binding: [{ profile: '{ "b": 1, "a": [2] }' }] });
  await it.settles({ ...base, binding: [{ profile: '{"a":[2],"b":1}' }] });
});

test("values that ignore_changes takes from the state plan nothing", async () => {
  const d = await driver({ user: "admin" });
  const base = await port(d);
  const it = await d.create(PORT, base);
  const { binding, mac_address, dns_name, device_owner } = it.state;
  await it.updates({ ...base, binding, mac_address, dns_name, device_owner, name: "new" });
  expect(d.writes().at(-1).body).toEqual({ port: { name: "new" } });
});

test("unset text is empty, as templates expect", async () => {
  const d = await driver();
  const it = await d.create(SUBNET, { ...(await subnet(d)), no_gateway: true });
  expect(it.state).toMatchObject({ gateway_ip: "", description: "", ipv6_ra_mode: "", all_tags: [] });
});

test.each([
  [PORT, { network_id: UNKNOWN, fixed_ip: UNKNOWN, allowed_address_pairs: UNKNOWN, binding: UNKNOWN }],
  [PORT, { network_id: UNKNOWN, fixed_ip: [{ subnet_id: UNKNOWN, ip_address: UNKNOWN }], no_fixed_ip: UNKNOWN }],
  [PORT, { network_id: UNKNOWN, security_group_ids: [UNKNOWN], tags: [UNKNOWN, "a"], timeouts: { create: UNKNOWN } }],
  [SUBNET, { network_id: UNKNOWN, cidr: UNKNOWN, dns_nameservers: [UNKNOWN, UNKNOWN], allocation_pool: [UNKNOWN] }],
  [ROUTER, { external_network_id: UNKNOWN, enable_snat: true, external_fixed_ip: [{ ip_address: UNKNOWN }] }],
  [RULE, { security_group_id: UNKNOWN, direction: UNKNOWN, ethertype: UNKNOWN, protocol: UNKNOWN, port_range_min: 5 }],
])("%s passes over unknown values in %j", async (type, config) => {
  const d = await driver();
  expect((await d.resource(type).plan(config)).action).toBe("create");
  expect(d.requests().filter(({ path }) => !/tokens|quotas/.test(path))).toEqual([]);
});
