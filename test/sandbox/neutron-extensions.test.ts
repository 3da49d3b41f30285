import { expect, onTestFinished, test } from "vitest";
import { testCloud } from "../support/cloud.ts";
import { NO_SUCH_ID, neutronAs } from "./neutron-client.ts";

const cloud = await testCloud();
const { make, edit, show, list, answers, http } = await neutronAs("demo");

test.skipIf(await cloud.lacks(["extension:trunk"]))("a trunk holds on to its ports", async () => {
  const network_id = (await make("networks", {})).id;
  const port = async () => (await make("ports", { network_id })).id;
  const [parent, child, other] = [await port(), await port(), await port()];
  const vlan = (port_id, segmentation_id) => ({ sub_ports: [{ port_id, segmentation_type: "vlan", segmentation_id }] });
  const { id } = await make("trunks", { port_id: parent, ...vlan(child, 5) });
  const path = `trunks/${id}`;
  expect((await show(`ports/${parent}`)).trunk_details).toMatchObject({ trunk_id: id, ...vlan(child, 5) });
  await make("trunks", { port_id: parent }, "409 ParentPortInUse");
  await make("trunks", { port_id: child }, "409 TrunkPortInUse");
  await answers("409 PortInUseAsTrunkParent", "DELETE", `ports/${parent}`);
  await answers("409 PortInUseAsSubPort", "DELETE", `ports/${child}`);
  await answers("409 DuplicateSubPort", "PUT", `${path}/add_subports`, vlan(other, 5));
  await answers("400 InvalidInput", "PUT", `${path}/add_subports`, vlan(other, 4095));
  await answers("404 SubPortNotFound", "PUT", `${path}/remove_subports`, vlan(other, 5));
  await edit(path, { admin_state_up: false });
  await answers("409 TrunkDisabled", "PUT", `${path}/remove_subports`, vlan(child, 5));
  await answers("409 TrunkDisabled", "DELETE", path);
  await edit(path, { admin_state_up: true });
  await answers("200", "PUT", `${path}/remove_subports`, vlan(child, 5));
  expect(await http.get(`${path}/get_subports`)).toEqual({ sub_ports: [] });
});

test.skipIf(await cloud.lacks(["admin", "extension:qos"]))("the rules of a QoS policy must agree", async () => {
  const admin = await neutronAs("admin");
  const path = `qos/policies/${(await admin.make("qos/policies", { shared: true })).id}`;
  const limit = await admin.make(`${path}/bandwidth_limit_rules`, { max_kbps: 10 });
  expect(limit).toEqual({ id: limit.id, max_kbps: 10, max_burst_kbps: 0, direction: "egress" });
  await admin.make(`${path}/bandwidth_limit_rules`, { max_kbps: 20 }, "409 QoSRulesConflict");
  await admin.make(`${path}/minimum_bandwidth_rules`, { min_kbps: 11 }, "409 QoSRuleParameterConflict");
  await admin.make(`${path}/dscp_marking_rules`, { dscp_mark: 9 }, "400 HTTPBadRequest");
  await make(`${path}/dscp_marking_rules`, { dscp_mark: 8 }, "403 PolicyNotAuthorized");
  await answers("404 QosPolicyNotFound", "GET", `qos/policies/${NO_SUCH_ID}/bandwidth_limit_rules`);
  expect((await show(path)).rules).toMatchObject([{ ...limit, type: "bandwidth_limit" }]);
});

const forwards = test.skipIf(cloud.isOld || (await cloud.lacks(["extension:floating-ip-port-forwarding"])));

forwards("a forwarding ties its floating IP to a router, and goes with its port", async () => {
  const [{ id: external }] = await list(`networks?name=${cloud.externalNetwork}`);
  const network_id = (await make("networks", {})).id;
  const subnet_id = (await make("subnets", { network_id, ip_version: 4, cidr: "10.1.0.0/24" })).id;
  const router = await make("routers", { external_gateway_info: { network_id: external } });
  const port = await make("ports", { network_id });
  const floating = `floatingips/${(await make("floatingips", { floating_network_id: external })).id}`;
  const target = { internal_port_id: port.id, internal_ip_address: port.fixed_ips[0].ip_address, protocol: "tcp" };
  const forward = (fields, outcome?) =>
    make(`${floating}/port_forwardings`, { ...target, internal_port: 80, external_port: 80, ...fields }, outcome);
  await forward({}, "400 BadRequest");
  await http.put(`routers/${router.id}/add_router_interface`, { subnet_id });
  const leave = `routers/${router.id}/remove_router_interface`;
  onTestFinished(() => http.put(leave, { subnet_id }).then(() => {}));
  const { id } = await forward({});
  await forward({ internal_port: 81 }, "400 BadRequest");
  await forward({ external_port: 81 }, "400 BadRequest");
  expect(await show(floating)).toMatchObject({ router_id: router.id, port_forwardings: [target] });
  await edit(floating, { port_id: port.id }, "409 FipInUseByPortForwarding");
  await answers("409 RouterInterfaceInUseByFloatingIP", "PUT", leave, { subnet_id });
  await http.delete(`ports/${port.id}`);
  await answers("404 PortForwardingNotFound", "GET", `${floating}/port_forwardings/${id}`);
  expect(await show(floating)).toMatchObject({ router_id: null, port_forwardings: [] });
});
