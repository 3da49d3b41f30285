// Every write's first reply is lost, on the Neutron types that the sandbox does not model.
import { expect, onTestFinished, test } from "vitest";
import { ID } from "../../../scripts/rig/faults.ts";
import { startProxy } from "../../../scripts/rig/proxy.ts";
import { testCloud, uniqueName } from "../../support/cloud.ts";
import { driver } from "../../support/driver.ts";

async function unlucky(context) {
  const cloud = await testCloud();
  const lacking = await cloud.lacks(["admin"]);
  if (lacking) context.skip(`needs ${lacking}`);
  const struck = new Set();
  const proxy = await startProxy(cloud.env("admin"), {
    faults(method, path) {
      const call = `${method} ${path.replace(ID, "ID")}`;
      if (method === "GET" || path.includes("/auth/") || struck.has(call)) return undefined;
      struck.add(call);
      return "lost, reset";
    },
  });
  onTestFinished(() => proxy.close());
  const d = await driver({ user: "admin", env: proxy.env });
  async function create(type, config) {
    const made = await d.create(`networking_${type}_v2`, config);
    onTestFinished(() => made.destroy());
    return made;
  }
  const sent = (ending) =>
    proxy.requests.filter(({ method, path }) => method !== "GET" && path.endsWith(ending)).length;
  return { create, sent, name: uniqueName() };
}

test("an address group's addresses are added and removed once", async (context) => {
  const { create, sent, name } = await unlucky(context);
  const group = await create("address_group", { name, addresses: ["192.0.2.0/24", "10.0.0.1"] });
  await group.updates({ name, addresses: ["192.0.2.0/24", "192.0.2.9/24", "2001:DB8::/48"] });
  await group.settles({ name, addresses: ["192.0.2.0/24", "192.0.2.9/24", "2001:DB8::/48"] });
  expect(["address-groups", "add_addresses", "remove_addresses"].map(sent)).toEqual([1, 1, 1]);
});

test("a trunk is found, and its subports are changed once", async (context) => {
  const { create, sent, name } = await unlucky(context);
  const network_id = (await create("network", { name })).state.id;
  const port = async () => (await create("port", { network_id })).state.id;
  const [parent, child] = [await port(), await port()];
  const config = (segmentation_id) => ({
    port_id: parent,
    sub_port: [{ port_id: child, segmentation_type: "vlan", segmentation_id }],
  });
  const trunk = await create("trunk", config(100));
  await trunk.updates(config(101));
  await trunk.settles(config(101));
  await create("segment", { network_id, network_type: "vlan", physical_network: "physnet2" });
  expect(["trunks", "add_subports", "remove_subports", "segments"].map(sent)).toEqual([1, 1, 1, 1]);
});

test("a QoS rule and a pool with merged prefixes are found", async (context) => {
  const { create, sent, name } = await unlucky(context);
  const qos_policy_id = (await create("qos_policy", { name })).state.id;
  await create("qos_bandwidth_limit_rule", { qos_policy_id, max_kbps: 10 });
  const pool = { name, prefixes: ["10.7.1.0/24", "10.7.0.0/24"] };
  await (await create("subnetpool", pool)).settles(pool);
  expect(["policies", "bandwidth_limit_rules", "subnetpools"].map(sent)).toEqual([1, 1, 1]);
});
