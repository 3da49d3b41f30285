// Bad input fails before any write, and an error gives its cause.
import { expect, test } from "vitest";
import {
  FLOATING_IP,
  GROUP,
  INTERFACE,
  lan,
  NETWORK,
  newGroup,
  PORT,
  ROUTE,
  ROUTER,
  ROUTES,
  RULE,
  route,
  routedLan,
  SUBNET,
  show,
} from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";

const subnet = { network_id: "n", cidr: "10.0.0.0/24" };
const rule = { security_group_id: "g", direction: "ingress", ethertype: "IPv4" };

test.each([
  [SUBNET, { ...subnet, cidr: "10.0.0.0/33" }, /cidr must be a CIDR.*"10.0.0.0\/33"/],
  [SUBNET, { ...subnet, cidr: "10.0.0.5/24" }, /cidr must be a network's address, such as "10.0.0.0\/24"/],
  [SUBNET, { ...subnet, cidr: "fd00::/64" }, /ip_version must be 6/],
  [
    SUBNET,
    { ...subnet, gateway_ip: "10.0.0.1", no_gateway: true },
    /gateway_ip cannot be used together with no_gateway/,
  ],
  [SUBNET, { ...subnet, dns_nameservers: ["192.0.2.1", "dns"] }, /dns_nameservers\[1\] must be an IP address/],
  [SUBNET, { ...subnet, allocation_pool: [{ start: "10.0.0.300", end: "10.0.0.9" }] }, /allocation_pool.start must be/],
  [SUBNET, { ...subnet, network_id: "" }, /network_id must not be empty/],
  [SUBNET, { network_id: "n", prefix_length: 24 }, /prefix_length needs subnetpool_id/],
  [PORT, { network_id: "n", fixed_ip: [{ ip_address: "10.0.0.0/24" }] }, /fixed_ip\[0\].ip_address must be an IP/],
  [PORT, { network_id: "n", fixed_ip: [{ subnet_id: "s" }], no_fixed_ip: true }, /fixed_ip cannot be used together/],
  [PORT, { network_id: "n", security_group_ids: ["g"], no_security_groups: true }, /security_group_ids cannot be used/],
  [PORT, { network_id: "n", mac_address: "fa:16" }, /mac_address must be a MAC/],
  [PORT, { network_id: "n", binding: [{ profile: "{" }] }, /profile must be a JSON object/],
  [PORT, { network_id: "n", binding: [{}, {}] }, /binding may be given once at most/],
  [ROUTER, { enable_snat: false }, /enable_snat needs a gateway/],
  [ROUTER, { external_fixed_ip: [{ subnet_id: "s" }] }, /external_fixed_ip needs a gateway/],
  [ROUTER, { external_gateway: "a", external_network_id: "a" }, /external_gateway cannot be used together/],
  [INTERFACE, { router_id: "r" }, /subnet_id or port_id is required/],
  [
    ROUTE,
    { router_id: "r", destination_cidr: "fd00::/64", next_hop: "10.0.0.9" },
    /next_hop must be of the same IP version/,
  ],
  [ROUTES, { router_id: "r", routes: [{ destination_cidr: "", next_hop: "10.0.0.9" }] }, /destination_cidr must be/],
  [RULE, { ...rule, direction: "in" }, /direction must be one of "ingress", "egress"/],
  [RULE, { ...rule, protocol: "tpc" }, /protocol must be a name/],
  [RULE, { ...rule, port_range_min: 22, port_range_max: 22 }, /port_range_min needs protocol/],
  [RULE, { ...rule, protocol: "tcp", port_range_min: 23, port_range_max: 22 }, /port_range_min must be at least 1/],
  [RULE, { ...rule, remote_ip_prefix: "::/0" }, /remote_ip_prefix must be an IPv4 range/],
  [RULE, { ...rule, remote_ip_prefix: "10.0.0.0/8", remote_group_id: "g" }, /remote_ip_prefix cannot be used together/],
  [FLOATING_IP, {}, /pool is required unless OS_POOL_NAME is set/],
  [NETWORK, { mtu: 1.5 }, /mtu must be a whole number/],
  [NETWORK, { tags: [""] }, /tags must be 1 to 255/],
  [NETWORK, { tags: ["web", "Web"] }, /tags must not hold two tags that differ only in case/],
  [NETWORK, { timeouts: { create: "10" } }, /timeouts.create must be a duration/],
])("%s refuses %j without a request", async (type, config, message) => {
  const d = await driver();
  await expect(d.create(type, config)).rejects.toThrow(message);
  expect(d.requests()).toEqual([]);
});

test("the gateway's former name gives a warning", async () => {
  const { warnings } = await (await driver()).resource(ROUTER).plan({ external_gateway: "n" });
  expect(warnings).toEqual([expect.stringContaining("deprecated: use external_network_id")]);
});

test("a refusal gives the service's own message and the request id", async () => {
  const d = await driver();
  const config = { network_id: (await lan(d)).network_id, cidr: "10.0.0.0/25" };
  await expect(d.create(SUBNET, config)).rejects.toThrow(/overlaps with another subnet.*request id req-/);
});

test.each([NETWORK, SUBNET, GROUP])("%s that a foreign port uses names that port and its owner", async (type) => {
  const d = await driver();
  const timeouts = { delete: "30ms" };
  const network = await d.create(NETWORK, { timeouts });
  const network_id = network.id;
  const subnet = await d.create(SUBNET, { network_id, cidr: "10.0.0.0/24", timeouts });
  const group = await d.create(GROUP, { name: "g", timeouts });
  const port = await d.create(PORT, {
    network_id,
    security_group_ids: [group.id],
    device_owner: "compute:nova",
    device_id: "vm-1",
  });
  const it = { [NETWORK]: network, [SUBNET]: subnet, [GROUP]: group }[type];
  await expect(it.destroy()).rejects.toThrow(new RegExp(`409.*InUse.*req-.*${port.id}.*compute:nova vm-1`, "s"));
  expect(it.state).toBeDefined();
});

test("a rule that Neutron made with the group is named, with both ways out, after two tries", async () => {
  const d = await driver();
  const security_group_id = await newGroup(d);
  const { security_group_rules } = await show("security-groups", security_group_id);
  const { id } = security_group_rules.find(({ ethertype }) => ethertype === "IPv4");
  d.mark();
  const creating = d.create(RULE, { ...rule, security_group_id, direction: "egress" });
  await expect(creating).rejects.toThrow(new RegExp(`${id}.*Import.*delete_default_rules`, "s"));
  expect(d.writes()).toHaveLength(2);
});

test("a route that exists already gives its import id", async () => {
  const d = await driver();
  const config = { router_id: (await routedLan(d)).router_id, ...route(1) };
  const { id } = await d.create(ROUTE, config);
  await expect(d.create(ROUTE, config)).rejects.toThrow(`Import it with the id ${id}`);
});

test("an empty look-up names its filter and some candidates", async () => {
  const d = await driver();
  await expect(d.data(NETWORK, { name: "pubilc" })).rejects.toThrow(/name = "pubilc".*The cloud has:/s);
  await expect(d.create(FLOATING_IP, { pool: "pubilc" })).rejects.toThrow(/pool = "pubilc".*"public"/s);
});

test("an ambiguous look-up names its filter and every match", async () => {
  const d = await driver();
  const twins = [await d.create(GROUP, { name: "twin" }), await d.create(GROUP, { name: "twin" })];
  for (const { id } of twins)
    await expect(d.data(GROUP, { name: "twin" })).rejects.toThrow(new RegExp(`name = "twin".*${id}`, "s"));
});

test("a failed login names the user, domain, project and URL, and not the password", async () => {
  const d = await driver({ provider: { password: "not-the-password" } });
  const [error] = (await d.resource(NETWORK).tryApply({})).errors;
  for (const part of [/user "demo"/, /domain "Default"/, /project "demo"/, d.sandbox.authUrl])
    expect(error).toMatch(part);
  expect(error).not.toContain("not-the-password");
  expect(error).not.toContain("may exist");
});
