import { expect, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { NO_SUCH_ID, neutronAs } from "./neutron-client.ts";

const { answers, make, edit, show, list } = await neutronAs("demo");
const addresses = (port) => port.fixed_ips.map(({ ip_address }) => ip_address);
const pool = (from, to) => ({ start: `10.0.0.${from}`, end: `10.0.0.${to}` });

test("subnets get defaults, and bad addressing is refused", async () => {
  const base = { network_id: (await make("networks", {})).id, ip_version: 4, cidr: "10.0.0.0/24" };
  const v6 = { ip_version: 6, cidr: "fd00::/64" };
  const tooSmall = (await testCloud()).isOld ? "201" : "409 NetworkMTUSubnetConflict";
  for (const [outcome, fields] of [
    ["400 InvalidInput", { cidr: "10.0.0.0/33" }],
    ["400 HTTPBadRequest", { dns_nameservers: ["1.1.1.1", "1.1.1.1"] }],
    ["400 HTTPBadRequest", { gateway_ip: "" }],
    ["400 HTTPBadRequest", { host_routes: [{ destination: "10.9.0.1/24", nexthop: "10.0.0.2" }] }],
    [tooSmall, { ...v6, network_id: (await make("networks", { mtu: 1000 })).id }],
    ["400 BadRequest", { cidr: undefined }],
    ["400 BadRequest", { prefixlen: 24 }],
    ["400 InvalidInput", { ip_version: 6 }],
    ["400 InvalidInput", { cidr: "10.0.0.0/31" }],
    ["400 InvalidInput", { gateway_ip: "10.0.0.255" }],
    ["400 InvalidInput", { ipv6_ra_mode: "slaac" }],
    ["400 InvalidInput", { ...v6, ipv6_ra_mode: "slaac", ipv6_address_mode: "dhcpv6-stateful" }],
    ["400 InvalidInput", { ...v6, cidr: "fd00::/80", ipv6_address_mode: "slaac" }],
    ["400 InvalidSubnetServiceType", { service_types: ["nonsense"] }],
    ["400 InvalidAllocationPool", { allocation_pools: [pool(9, 5)] }],
    ["400 OutOfBoundsAllocationPool", { allocation_pools: [pool(5, 255)] }],
    ["409 OverlappingAllocationPools", { allocation_pools: [pool(5, 9), pool(9, 12)] }],
    ["409 GatewayConflictWithAllocationPools", { allocation_pools: [pool(1, 9)] }],
    ["404 NetworkNotFound", { network_id: NO_SUCH_ID }],
  ] as const) {
    await make("subnets", { ...base, ...fields }, outcome);
  }
  const subnet = await make("subnets", { ...base, cidr: "10.0.0.7/24", gateway_ip: "10.0.0.9", allocation_pools: [] });
  expect([subnet.cidr, new Set(subnet.allocation_pools)]).toEqual([
    "10.0.0.0/24",
    new Set([pool(1, 8), pool(10, 254)]),
  ]);
  await make("subnets", { ...base, cidr: "10.0.0.0/16" }, "400 InvalidInput");
  await edit(`subnets/${subnet.id}`, { gateway_ip: "10.0.0.1" }, "409 GatewayConflictWithAllocationPools");
  const cleared = { gateway_ip: null, allocation_pools: [], dns_nameservers: ["9.9.9.9", "1.1.1.1"] };
  expect(await edit(`subnets/${subnet.id}`, cleared)).toMatchObject(cleared);
  expect(await make("subnets", { ...base, ...v6, cidr: "FD00:0::/64" })).toMatchObject({ ...v6, gateway_ip: "fd00::" });
});

test("subnet pools hand out prefixes", async () => {
  const { id } = await make("subnetpools", { name: uniqueName(), prefixes: ["10.8.0.0/23"], min_prefixlen: 24 });
  const base = { network_id: (await make("networks", {})).id, ip_version: 4, subnetpool_id: id };
  expect((await make("subnets", { ...base, prefixlen: 25 })).cidr).toBe("10.8.0.0/25");
  expect((await make("subnets", base)).cidr).toBe("10.8.1.0/24");
  await make("subnets", base, "500 SubnetAllocationError");
  await make("subnets", { ...base, prefixlen: 16 }, "400 MinPrefixSubnetAllocationError");
  await make("subnets", { ...base, subnetpool_id: null, cidr: "10.9.0.0/24" }, "400 NetworkSubnetPoolAffinityError");
  await answers("400 SubnetPoolDeleteError", "DELETE", `subnetpools/${id}`);
});

test("ports take, keep and run out of addresses", async () => {
  const network_id = (await make("networks", {})).id;
  // With DHCP, OVN would take the only address.
  const tiny = { cidr: "10.0.0.0/24", allocation_pools: [pool(5, 5)], enable_dhcp: false };
  const v4 = await make("subnets", { network_id, ip_version: 4, ...tiny });
  await make("subnets", { network_id, ip_version: 6, cidr: "fd00::/64", ipv6_address_mode: "slaac" });
  await answers("409 IpAddressGenerationFailure", "POST", "ports", { ports: [{ network_id }, { network_id }] });
  expect(await list(`ports?network_id=${network_id}`)).toEqual([]);
  const port = await make("ports", { network_id, mac_address: "FA:16:3E:00:00:01", dns_name: "Web" });
  expect(addresses(port)).toEqual(["10.0.0.5", "fd00::f816:3eff:fe00:1"]);
  expect(port).toMatchObject({
    status: "DOWN",
    mac_address: "FA:16:3E:00:00:01",
    dns_name: "web",
    dns_assignment: [{ hostname: "web" }, {}],
  });
  const asking = (ip) => ({ network_id, fixed_ips: [ip] });
  await make("ports", { network_id, mac_address: port.mac_address, fixed_ips: [] }, "409 MacAddressInUse");
  await make("ports", asking({ ip_address: "10.0.0.5" }), "409 IpAddressAlreadyAllocated");
  await make("ports", asking({ ip_address: "10.9.0.5" }), "400 InvalidIpForNetwork");
  await make("ports", asking({ ip_address: "10.9.0.5", subnet_id: v4.id }), "400 InvalidIpForSubnet");
  await make("ports", asking({ ip_address: "fd00::5" }), "400 AllocationOnAutoAddressSubnet");
  await make("ports", asking({ subnet_id: NO_SUCH_ID }), "404 SubnetNotFound");
  const moved = await edit(`ports/${port.id}`, { fixed_ips: [{ subnet_id: v4.id }, { ip_address: "10.0.0.40" }] });
  expect(addresses(moved)).toEqual(["10.0.0.40", "10.0.0.5", "fd00::f816:3eff:fe00:1"]);
  expect(await list(`ports?network_id=${network_id}&fixed_ips=ip_address%3D10.0.0.40`)).toHaveLength(1);
  await answers("409 SubnetInUse", "DELETE", `subnets/${v4.id}`);
  await answers("409 NetworkInUse", "DELETE", `networks/${network_id}`);
});

test("DHCP options merge", async () => {
  const option = (opt_name, opt_value) => ({ opt_name, opt_value, ip_version: 4 });
  const network_id = (await make("networks", {})).id;
  const { id } = await make("ports", { network_id, extra_dhcp_opts: [option("a", "1"), option("b", "2")] });
  await edit(`ports/${id}`, { extra_dhcp_opts: [option("a", "")] }, "400 InvalidInput");
  await edit(`ports/${id}`, { extra_dhcp_opts: [option("a", null), option("c", "3")] });
  expect(new Set((await show(`ports/${id}`)).extra_dhcp_opts)).toEqual(new Set([option("b", "2"), option("c", "3")]));
});
