import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { neutronAs } from "./neutron-client.ts";

const cloud = await testCloud();
const { answers, make, edit, show, list, http } = await neutronAs("demo");
const [external] = await list(`networks?name=${cloud.externalNetwork}`);
const gateway = { network_id: external.id };

async function routedSubnet() {
  const network_id = (await make("networks", {})).id;
  const subnet_id = (await make("subnets", { network_id, ip_version: 4, cidr: "10.0.0.0/24" })).id;
  const path = `routers/${(await make("routers", {})).id}`;
  const { port_id } = await answers("200", "PUT", `${path}/add_router_interface`, { subnet_id });
  onTestFinished(async () => {
    await http.put(path, { router: { routes: [] } });
    await http.put(`${path}/remove_router_interface`, { subnet_id });
  });
  return { network_id, subnet_id, path, port_id };
}

test("interfaces and routes hold on to each other", async () => {
  const { network_id, subnet_id, path, port_id } = await routedSubnet();
  const [add, remove] = [`${path}/add_router_interface`, `${path}/remove_router_interface`];
  expect(await show(`ports/${port_id}`)).toMatchObject({
    fixed_ips: [{ ip_address: "10.0.0.1" }],
    security_groups: [],
  });
  await answers("400 BadRequest", "PUT", add, { subnet_id });
  await answers("400 BadRequest", "PUT", add, { subnet_id, port_id });
  await answers("409 PortInUse", "PUT", add, { port_id });
  await answers("409 RouterInUse", "DELETE", path);
  await answers("409 ServicePortInUse", "DELETE", `ports/${port_id}`);
  if (await cloud.has("extension:l3-port-ip-change-not-allowed")) {
    await edit(`ports/${port_id}`, { fixed_ips: [{ ip_address: "10.0.0.3" }] }, "400 BadRequest");
  }
  if (!cloud.isOld) await edit(`subnets/${subnet_id}`, { gateway_ip: null }, "409 GatewayIpInUse");

  const via = (nexthop) => ({ routes: [{ destination: "10.5.0.0/24", nexthop }] });
  await make("routers", via("10.0.0.9"), "400 HTTPBadRequest");
  await edit(path, via("10.9.0.9"), "400 InvalidRoutes");
  await edit(path, via("10.0.0.1"), "400 InvalidRoutes");
  for (const _ of [1, 2]) expect(await edit(`${path}/add_extraroutes`, via("10.0.0.9"))).toMatchObject(via("10.0.0.9"));
  await answers("409 RouterInterfaceInUseByRoute", "PUT", remove, { subnet_id });
  for (const _ of [1, 2]) expect((await edit(`${path}/remove_extraroutes`, via("10.0.0.9"))).routes).toEqual([]);

  const second = await make("subnets", { network_id, ip_version: 4, cidr: "10.1.0.0/24" });
  const port = await make("ports", { network_id, fixed_ips: [{ subnet_id: second.id }] });
  await answers("404 RouterInterfaceNotFoundForSubnet", "PUT", remove, { subnet_id: second.id });
  await answers("404 RouterInterfaceNotFound", "PUT", remove, { port_id: port.id });
  expect(await answers("200", "PUT", add, { port_id: port.id })).toMatchObject({ subnet_id: second.id });
  await answers("200", "PUT", remove, { port_id: port.id });
  await answers("404 PortNotFound", "GET", `ports/${port.id}`);
});

test("a floating IP needs a path to its port", async () => {
  const { network_id, subnet_id, path } = await routedSubnet();
  const port = await make("ports", { network_id });
  const wish = { floating_network_id: external.id, port_id: port.id };
  await make("floatingips", { floating_network_id: network_id }, "400 BadRequest");
  await make("ports", { network_id: external.id }, "403 HTTPForbidden");
  await make("floatingips", wish, "404 ExternalGatewayForFloatingIPNotFound");
  await edit(path, { external_gateway_info: { network_id } }, "400 BadRequest");
  await edit(path, { external_gateway_info: { ...gateway, enable_snat: false } }, "403 PolicyNotAuthorized");
  await edit(path, { external_gateway_info: gateway });
  const floating = `floatingips/${(await make("floatingips", wish)).id}`;
  await make("floatingips", wish, "409 FloatingIPPortAlreadyAssociated");
  await edit(path, { external_gateway_info: {} }, "409 RouterExternalGatewayInUseByFloatingIp");
  await answers("409 RouterInterfaceInUseByFloatingIP", "PUT", `${path}/remove_router_interface`, { subnet_id });
  await edit(floating, { fixed_ip_address: "10.0.0.9" }, "400 BadRequest");
  expect(await edit(floating, { description: "kept" })).toMatchObject({
    port_id: port.id,
    port_details: { network_id },
  });
  await answers("204", "DELETE", `ports/${port.id}`);
  expect(await show(floating)).toMatchObject({ port_id: null, fixed_ip_address: null, router_id: null });
});

test.skipIf(await cloud.lacks(["admin"]))("a gateway update resets SNAT, but keeps address and QoS", async () => {
  const admin = await neutronAs("admin");
  const qos_policy_id = (await admin.make("qos/policies", { name: uniqueName() })).id;
  const router = await admin.make("routers", {
    external_gateway_info: { ...gateway, enable_snat: false, qos_policy_id },
  });
  const path = `routers/${router.id}`;
  await admin.edit(path, { external_gateway_info: gateway });
  expect((await admin.show(path)).external_gateway_info).toEqual({
    ...router.external_gateway_info,
    enable_snat: true,
  });
  await admin.edit(path, { external_gateway_info: { enable_snat: false } }, "400 HTTPBadRequest");
  if (await cloud.has("extension:dvr")) await admin.edit(path, { distributed: true }, "400 BadRequest");
  expect((await admin.edit(path, { external_gateway_info: null })).external_gateway_info).toBeNull();
});
