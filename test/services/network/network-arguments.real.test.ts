// The arguments and filters of the Neutron types that the sandbox does not model, beyond those in the scenarios.
import { expect, test } from "vitest";
import { uniqueName } from "../../support/cloud.ts";
import { setUp } from "../../support/real.ts";

const type = (kind) => `networking_${kind}_v2`;

/** Finds the object by all the filters at once, and finds nothing when any one of them has its other value. */
async function isFoundBy(run, kind, { id }, scope, filters) {
  const fitting = { ...scope, ...Object.fromEntries(Object.entries(filters).map(([key, [fits]]) => [key, fits])) };
  expect((await run.data(type(kind), fitting)).id).toBe(id);
  for (const [key, [, other]] of Object.entries(filters)) {
    await expect(run.data(type(kind), { ...fitting, [key]: other }), key).rejects.toThrow(/No .* matches/);
  }
}

test("a subport inherits its network's VLAN, and is left in place while it does", async (context) => {
  const { run, cloud, create } = await setUp(context, ["admin"]);
  const [name, tenant_id, neutron] = [uniqueName(), await cloud.projectId("demo"), cloud.http("network", "admin")];
  const portOn = async (network) => (await create(type("port"), { network_id: network.id })).id;
  const lan = await create(type("network"), { name });
  const segments = [{ network_type: "vlan", physical_network: "physnet2" }];
  const vlan = await create(type("network"), { name, mtu: lan.state.mtu, segments });
  const [port_id, child] = [await portOn(lan), await portOn(vlan)];
  const config = (segmentation_type, segmentation_id, description = "first") => ({
    name,
    description,
    tenant_id,
    port_id,
    sub_port: [{ port_id: child, segmentation_type, segmentation_id }],
  });
  const trunk = await create(type("trunk"), config("inherit", 0));
  const show = async () => (await neutron.get(`trunks/${trunk.id}`)).trunk;
  const [{ segmentation_id }] = vlan.state.segments;
  const inherited = { tenant_id, sub_ports: [{ port_id: child, segmentation_type: "vlan", segmentation_id }] };
  const made = await show();
  expect(made).toMatchObject(inherited);
  await trunk.settles(config("inherit", 0));
  await isFoundBy(
    run,
    "trunk",
    trunk,
    { name },
    {
      trunk_id: [trunk.id, child],
      description: ["first", "other"],
      port_id: [port_id, child],
      status: [made.status, "ERROR"],
      project_id: [tenant_id, "other"],
    },
  );

  const imported = await run.import(type("trunk"), trunk.id);
  await run.records(imported, config("inherit", 0), "sub_port");
  await imported.updates(config("inherit", 0, "second"));
  const { revision_number } = await show();
  await trunk.updates(config("inherit", 7, "second"));
  await trunk.updates(config("vlan", segmentation_id, "second"));
  expect(await show()).toMatchObject({ ...inherited, revision_number });

  const another = (segmentation_id % 4094) + 1;
  await trunk.updates(config("vlan", another));
  expect((await show()).sub_ports).toMatchObject([{ segmentation_id: another }]);
  await trunk.updates(config("inherit", 0));
  expect(await show()).toMatchObject(inherited);
});

test("a QoS policy takes value_specs, and it and its rules are found by each filter", async (context) => {
  const { run, cloud, create } = await setUp(context, ["admin"]);
  const [name, project_id] = [uniqueName(), await cloud.projectId("demo")];
  const policy = await create(type("qos_policy"), { name, description: "d", value_specs: { project_id } });
  const filters = { description: ["d", "other"], project_id: [project_id, "other"], shared: [false, true] };
  await isFoundBy(run, "qos_policy", policy, { name }, filters);
  const scope = { qos_policy_id: policy.id };
  for (const [kind, key, more] of [
    ["qos_bandwidth_limit_rule", "max_burst_kbps", { max_kbps: 100 }],
    ["qos_dscp_marking_rule", "dscp_mark"],
    ["qos_minimum_bandwidth_rule", "min_kbps"],
  ]) {
    await isFoundBy(run, kind, await create(type(kind), { ...scope, ...more, [key]: 10 }), scope, { [key]: [10, 12] });
  }
  const tagging = await setUp(context, ["admin"], { default_tags: ["team"] });
  await policy.in(tagging.run).updates({ name, description: "d", value_specs: { project_id } });
});

test("a subnet pool takes value_specs, and it and its scope are found by each filter", async (context) => {
  const { run, cloud, create } = await setUp(context, ["admin"]);
  const [name, project_id] = [uniqueName(), await cloud.projectId("demo")];
  const scope = await create(type("addressscope"), { name, project_id, ip_version: 6 });
  await isFoundBy(run, "addressscope", scope, { name }, { project_id: [project_id, "other"], ip_version: [6, 4] });
  const config = {
    name,
    description: "d",
    address_scope_id: scope.id,
    prefixes: ["fd31::/48"],
    min_prefixlen: 56,
    max_prefixlen: 64,
    default_quota: 3,
    value_specs: { project_id },
  };
  const pool = await create(type("subnetpool"), config);
  await isFoundBy(
    run,
    "subnetpool",
    pool,
    { name },
    {
      description: ["d", "other"],
      project_id: [project_id, "other"],
      address_scope_id: [scope.id, pool.id],
      ip_version: [6, 4],
      min_prefixlen: [56, 57],
      max_prefixlen: [64, 63],
      default_quota: [3, 4],
      is_default: [false, true],
      shared: [false, true],
    },
  );
  const tagging = await setUp(context, ["admin"], { default_tags: ["team"] });
  await pool.in(tagging.run).updates(config);
});

test("a segment's type works in any case, and it is found by each filter", async (context) => {
  const { run, create } = await setUp(context, ["admin"]);
  const name = uniqueName();
  const network_id = (await create(type("network"), { name })).id;
  const config = { network_id, name, description: "d", network_type: "VLAN", physical_network: "physnet2" };
  const segment = await create(type("segment"), config);
  await segment.settles(config);
  await segment.updates({ ...config, description: "e" });
  const { revision_number } = segment.state;
  await isFoundBy(
    run,
    "segment",
    segment,
    { network_id },
    {
      name: [name, "other"],
      description: ["e", "other"],
      network_type: ["vlan", "flat"],
      physical_network: ["physnet2", "physnet1"],
      revision_number: [revision_number, revision_number + 1],
    },
  );
});

test("a port forwarding's protocol works in any case, also for several at once", async (context) => {
  const { run, cloud, create } = await setUp(context, ["network"]);
  const [name, pool] = [uniqueName(), cloud.externalNetwork];
  const external_network_id = (await run.data(type("network"), { name: pool })).id;
  const network_id = (await create(type("network"), { name })).id;
  const subnet_id = (await create(type("subnet"), { network_id, cidr: "10.63.0.0/24" })).id;
  const router_id = (await create(type("router"), { name, external_network_id })).id;
  await create(type("router_interface"), { router_id, subnet_id });
  const [port, address] = [await create(type("port"), { network_id }), await create(type("floatingip"), { pool })];
  const config = (number, protocol) => ({
    floatingip_id: address.id,
    protocol,
    external_port: number,
    internal_port: number,
    internal_port_id: port.id,
    internal_ip_address: port.state.all_fixed_ips[0],
  });
  const [first] = await Promise.all([1, 2, 3].map((number) => create(type("portforwarding"), config(number, "TCP"))));
  await first.updates(config(1, "UDP"));
  const { port_forwardings } = await cloud.http("network").get(`floatingips/${address.id}/port_forwardings`);
  expect(port_forwardings.map(({ protocol }) => protocol).sort()).toEqual(["tcp", "tcp", "udp"]);
});
