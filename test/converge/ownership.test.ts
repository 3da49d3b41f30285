// These run on the real cloud too, so each uses names of its own.
import { expect, onTestFinished, test } from "vitest";
import * as sw from "../../src/index.ts";
import { PUBLIC_KEY } from "../scenarios/compute/public-key.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { writesSince } from "../tools/converge-command.ts";
import { errorsOf, ok } from "./support.ts";

async function project() {
  const cloud = await testCloud();
  const id = uniqueName();
  /** A stack that is destroyed when the test ends. */
  const stack = (name, declare) => {
    const settings = { name: name && `${id}-${name}`, env: cloud.env(), backoffMs: cloud.sandbox && 1 };
    const made = new sw.Stack(settings);
    declare(made);
    onTestFinished(async () => void (await made.destroy()));
    return made;
  };
  const pools = async () =>
    (await cloud.http("network").get("subnetpools")).subnetpools.filter((pool) => JSON.stringify(pool).includes(id));
  return { cloud, id, stack, pools, neutron: cloud.http("network"), nova: cloud.http("compute") };
}

const each = (report, key) => report.objects.map((object) => object[key]);
const distinct = (report, key) => [...new Set(each(report, key))];
const ssh = { direction: "ingress", ethertype: "IPv4", protocol: "tcp", port_range_min: 22, port_range_max: 22 };

/** An object for each way to prove ownership: tags, metadata, a description, a parent and a record. */
const sample =
  (name, flavor_name = "m1.tiny", groupName = name) =>
  (s) => {
    const network_id = s.add(sw.network, { name });
    const subnet_id = s.add(sw.subnet, { name, network_id, cidr: "10.4.0.0/24" });
    s.add(sw.routerInterface, { router_id: s.add(sw.router, { name }), subnet_id });
    s.add(sw.securityGroupRule, {
      security_group_id: s.add(sw.securityGroup, { name: groupName }),
      ...ssh,
      description: "SSH",
    });
    s.add(sw.serverGroup, { name, policies: ["soft-anti-affinity"] });
    s.add(sw.volume, { name, size: 1, metadata: { a: "b" } });
    s.add(sw.server, { name, image_name: "cirros", flavor_name, network: [{ uuid: network_id }] });
  };

test("objects that another tool made are used, never written or deleted, until they are adopted", async () => {
  const { cloud, id: name, stack, pools, neutron, nova } = await project();
  const make = async (http, path, key, body) => (await http.post(path, { [key]: body }))[key].id;
  const network_id = await make(neutron, "networks", "network", { name });
  const subnet = { name, network_id, cidr: "10.4.0.0/24", ip_version: 4 };
  const subnet_id = await make(neutron, "subnets", "subnet", subnet);
  await neutron.put(`routers/${await make(neutron, "routers", "router", { name })}/add_router_interface`, {
    subnet_id,
  });
  const security_group_id = await make(neutron, "security-groups", "security_group", { name });
  await make(neutron, "security-group-rules", "security_group_rule", { security_group_id, ...ssh, description: "SSH" });
  const group = { server_group: { name, policies: ["soft-anti-affinity"] } };
  await nova.post("os-server-groups", group, { "openstack-api-version": "compute 2.15" });
  await make(nova, "os-keypairs", "keypair", { name, public_key: PUBLIC_KEY });
  await make(cloud.http("volume"), "volumes", "volume", { name, size: 1, metadata: { a: "b" } });
  const [{ id: imageRef }] = (await cloud.http("image").get("images?name=cirros")).images;
  const flavorRef = (await nova.get("flavors")).flavors.find((flavor) => flavor.name === "m1.tiny").id;
  const server = await make(nova, "servers", "server", { name, imageRef, flavorRef, networks: [{ uuid: network_id }] });
  const shown = async () => (await nova.get(`servers/${server}`)).server;
  await expect.poll(async () => (await shown()).status, { timeout: 120_000 }).toBe("ACTIVE");

  const declare = (flavor) => (s) => [sample(name, flavor)(s), s.add(sw.keyPair, { name, public_key: PUBLIC_KEY })];
  const ours = stack("a", declare());
  const position = cloud.sandbox?.requests.length;
  const used = await ok(ours.apply());
  expect([distinct(used, "mark"), used.changed]).toEqual([["none"], false]);
  expect((await ok(ours.destroy())).changed).toBe(false);
  expect(errorsOf(await stack("a", declare("m1.small")).apply())).toEqual([
    expect.stringMatching(/flavor_name.*--adopt/),
  ]);
  expect(writesSince(cloud.sandbox, position)).toEqual([]);
  expect((await shown()).flavor.id).toBe(flavorRef);

  expect(distinct(await ok(ours.plan({ adopt: true })), "mark")).toEqual(["none", "own"]);
  await ok(ours.apply({ adopt: true }));
  const adopted = await ok(ours.apply());
  expect([distinct(adopted, "mark"), adopted.changed, each(adopted, "id")]).toEqual([["own"], false, each(used, "id")]);
  expect((await shown()).metadata).toEqual({ "stackwright-stack": `${name}-a` });
  expect(distinct(await ok(ours.destroy()), "action")).toEqual(["delete"]);
  expect(distinct(await ok(ours.plan()), "action")).toEqual(["create"]);
  expect(await pools()).toEqual([]);
});

test("two runs at once make one set, which another stack neither adopts nor deletes, and a new name takes over", async () => {
  const { cloud, id, stack, pools } = await project();
  const [first, second] = await Promise.all([1, 2].map(() => ok(stack("a", sample(id)).apply())));
  expect(each(first, "id")).toEqual(each(second, "id"));
  expect([first.changed, second.changed].sort()).toEqual([false, true]);
  expect(JSON.stringify([first, second])).not.toContain("stackwright-stack");

  // On a real cloud, two groups of one name would fail the other tests' servers.
  const other = stack("b", sample(id, undefined, cloud.sandbox ? id : `${id}-b`));
  expect(distinct(await ok(other.apply({ adopt: true })), "action")).toEqual(["create"]);
  expect(distinct(await ok(other.destroy()), "action")).toEqual(["delete"]);
  expect((await ok(other.destroy())).changed).toBe(false);

  const renamed = stack("c", sample(id));
  expect(each(await ok(renamed.apply({ adoptFrom: `${id}-a` })), "id")).toEqual(each(first, "id"));
  expect((await ok(stack("a", sample(id)).destroy())).changed).toBe(false);
  expect(distinct(await ok(renamed.destroy()), "action")).toEqual(["delete"]);
  expect(await pools()).toEqual([]);
});

test("a rule that is no longer declared goes after its successor exists, and others' rules stay", async () => {
  const { id: name, stack, neutron } = await project();
  const from =
    (...prefixes) =>
    (s) => {
      const security_group_id = s.add(sw.securityGroup, { name, delete_default_rules: true });
      for (const remote_ip_prefix of prefixes)
        s.add(sw.securityGroupRule, { security_group_id, ...ssh, remote_ip_prefix });
    };
  const [security_group_id] = each(await ok(stack("a", from("0.0.0.0/0")).apply()), "id");
  const rule = (remote_ip_prefix) => ({ security_group_id, ...ssh, remote_ip_prefix });
  await neutron.post("security-group-rules", { security_group_rule: rule("192.0.2.0/24") });
  await ok(stack("b", (s) => s.add(sw.securityGroupRule, rule("198.51.100.0/24"))).apply());
  const prefixes = async () => {
    const { security_group } = await neutron.get(`security-groups/${security_group_id}`);
    return security_group.security_group_rules.map((row) => row.remote_ip_prefix).sort();
  };

  const narrowed = stack("a", from("10.0.0.0/8"));
  expect(each(await ok(narrowed.plan()), "action")).toEqual(["none", "create", "delete"]);
  const steps = [];
  await ok(
    narrowed.apply({ onEvent: ({ type, object }) => type === "planned" || steps.push(`${object.action} ${type}`) }),
  );
  expect(steps).toEqual(["create started", "create finished", "delete started", "delete finished"]);
  expect(await prefixes()).toEqual(["10.0.0.0/8", "192.0.2.0/24", "198.51.100.0/24"]);

  await ok(stack("a", from("10.0.0.0/8", "192.0.2.0/24")).apply({ adopt: true }));
  const ignoring = (s) => [from()(s), s.add(sw.securityGroupRule, rule("10.0.0.0/8"), { lifecycle: "ignore" })];
  await ok(stack("a", ignoring).apply());
  expect(await prefixes()).toEqual(["10.0.0.0/8", "198.51.100.0/24"]);
});

test.each([null, 0])("another's rule for ICMP type 0 with the code %s is not the one for all types", async (code) => {
  const { id: name, stack, neutron } = await project();
  const group = (s) => s.add(sw.securityGroup, { name, delete_default_rules: true });
  const [security_group_id] = each(await ok(stack("a", group).apply()), "id");
  const icmp = { security_group_id, direction: "ingress", ethertype: "IPv4", protocol: "icmp" };
  const security_group_rule = { ...icmp, port_range_min: 0, port_range_max: code };
  await neutron.post("security-group-rules", { security_group_rule });
  const pinged = stack("b", (s) => s.add(sw.securityGroupRule, icmp));
  expect(each(await ok(pinged.apply()), "action")).toEqual(["create"]);
  expect((await ok(pinged.plan())).changed).toBe(false);
});

test("the lock of a killed run expires, and one that is renewed just then stays", async () => {
  const { id, stack, neutron, pools } = await project();
  const lock = {
    name: `stackwright-stack:${id}-a lock`,
    description: "expires after 1 ms",
    prefixes: ["192.0.2.0/24"],
  };
  const { subnetpool } = await neutron.post("subnetpools", { subnetpool: lock });
  await neutron.put(`subnetpools/${subnetpool.id}`, { subnetpool: { description: "renewed, expires after 1 ms" } });
  const asSeen = { "if-match": `revision_number=${subnetpool.revision_number}` };
  await expect(neutron.delete(`subnetpools/${subnetpool.id}`, asSeen)).rejects.toThrow(/412/);
  let waits = 0;
  await ok(stack("a", (s) => s.add(sw.network, { name: id })).apply({ onLockWait: () => waits++ }));
  expect([waits, await pools()]).toMatchObject([1, [{ name: "stackwright records" }]]);
});
