// The cluster example from its first day to its last, on either cloud. Plain HTTP tells what happened.
import { join } from "node:path";
import { createJiti } from "jiti";
import { fetch } from "undici";
import { expect, onTestFinished, test } from "vitest";
import * as sw from "../../src/index.ts";
import { DISK } from "../scenarios/image/support.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { logIn } from "../support/http.ts";
import { Workspace } from "../support/workspace.ts";
import { ok } from "./support.ts";

const loader = createJiti(import.meta.url, { fsCache: false, virtualModules: { stackwright: sw } });
const example: (stack, settings) => void = await loader.import(
  join(import.meta.dirname, "../../examples/cluster/stack.ts"),
  { default: true },
);

const LISTS = {
  networks: ["network", "networks"],
  subnets: ["network", "subnets"],
  routers: ["network", "routers"],
  security_groups: ["network", "security-groups"],
  ports: ["network", "ports"],
  floatingips: ["network", "floatingips"],
  subnetpools: ["network", "subnetpools"],
  servers: ["compute", "servers/detail"],
  volumes: ["volume", "volumes/detail"],
  loadbalancers: ["load-balancer", "lbaas/loadbalancers"],
  pools: ["load-balancer", "lbaas/pools"],
  zones: ["dns", "zones"],
};

async function inventory(cloud, name) {
  const lists = Object.entries(LISTS).map(async ([key, [service, path]]) => {
    const all = (await cloud.http(service).get(path))[key];
    return [key, all.filter((row) => `${row.name} ${row.description}`.includes(name))];
  });
  return Object.fromEntries(await Promise.all(lists));
}

async function makeImage(cloud, name) {
  const glance = cloud.http("image");
  const { id } = await glance.post("images", { name, disk_format: "raw", container_format: "bare" });
  onTestFinished(() => glance.delete(`images/${id}`));
  const { endpoint, token, dispatcher } = await logIn(cloud.env());
  const headers = { "x-auth-token": token, "content-type": "application/octet-stream" };
  await fetch(`${endpoint("image")}/images/${id}/file`, { method: "PUT", headers, body: DISK, dispatcher });
  return id;
}

const namesakes = (name, twin) => `
  resource "openstack_networking_network_v2" "net" { name = "${name}" }
  resource "openstack_networking_secgroup_v2" "group" { name = "${name}-masters${twin}" }
  resource "openstack_networking_port_v2" "port" {
    name       = "${name}-master-5"
    network_id = openstack_networking_network_v2.net.id
  }
  resource "openstack_blockstorage_volume_v3" "data" {
    name = "${name}-master-5-data"
    size = 1
  }`;

const labels = (report, action, status = "done") =>
  report.objects.flatMap((each) => (each.action === action && each.status === status ? each.label : [])).sort();

test("a cluster grows, shrinks, is renamed, gains DNS, rolls and goes, beside its namesakes", {
  timeout: 900_000,
}, async (context) => {
  const cloud = await testCloud();
  if (await cloud.lacks(["load-balancer", "dns"])) context.skip();
  const name = uniqueName();
  const open = (stackName) => new sw.Stack({ name: stackName, env: cloud.env(), backoffMs: cloud.sandbox && 1 });
  const settings = {
    name,
    external: cloud.externalNetwork,
    image: "cirros",
    flavor: "m1.tiny",
    size: 3,
    group: "masters",
  };
  const cluster = (changes = {}) => {
    const stack = open(name);
    example(stack, Object.assign(settings, changes));
    return stack;
  };
  const imageId = await makeImage(cloud, `${name}-next`);
  onTestFinished(async () => void (await open(name).destroy()));
  await ok(cluster({ size: 3 }).apply());

  // While a project has two groups of one name, Nova builds no server that names any group, also for other tests.
  const twin = cloud.sandbox ? "" : "-twin";
  const other = open(`${name}-b`);
  const network_id = other.add(sw.network, { name });
  other.add(sw.subnet, { name: `${name}-nodes`, network_id, cidr: "10.9.0.0/24" });
  other.add(sw.securityGroup, { name: `${name}-control${twin}` });
  const nic = other.add(sw.port, { name: `${name}-master-4`, network_id });
  other.add(sw.server, {
    name: `${name}-master-4`,
    image_name: "cirros",
    flavor_name: "m1.tiny",
    network: [{ port: nic }],
  });
  other.add(sw.volume, { name: `${name}-master-4-data`, size: 1 });
  onTestFinished(async () => void (await other.destroy()));
  const foreign = (await ok(other.apply())).objects.map(({ id }) => id);

  // An unmarked object of a declared name would be used as it is, so these come once the cluster has its own.
  const five = await ok(cluster({ size: 5 }).apply());
  expect(labels(five, "create")).toHaveLength(10);
  const terraform = new Workspace(cloud.env());
  terraform.write("main.tf", namesakes(name, twin));
  onTestFinished(async () => void (await terraform.destroy()));
  expect((await terraform.apply()).errors).toEqual([]);
  foreign.push(...terraform.instances().map(({ attributes }) => attributes.id));

  const versions = async () =>
    Object.values(await inventory(cloud, name))
      .flat()
      .filter(({ id }) => foreign.includes(id))
      .map(({ id, name, tags, metadata, status }) => JSON.stringify([id, name, tags, metadata, status]))
      .sort();
  const untouched = await versions();
  expect(untouched).toHaveLength(10);
  /** What the project has of the cluster, once the others' objects are seen to be as they were. */
  const own = async () => {
    expect(await versions()).toEqual(untouched);
    const lists = Object.entries(await inventory(cloud, name));
    const isOwn = ({ id, description }) => !foreign.includes(id) && description !== `stackwright-stack:${name}-b`;
    return Object.fromEntries(lists.map(([key, rows]) => [key, rows.filter(isOwn)]));
  };
  const names = (rows) => rows.map((row) => row.name.replace(`${name}-`, "")).sort();

  const two = await ok(cluster({ size: 2 }).apply());
  expect(labels(two, "delete")).toHaveLength(12);
  expect(labels(two, "delete", "held")).toEqual([3, 4, 5].map((n) => `volume "${name}-master-${n}-data"`));
  let found = await own();
  expect([names(found.servers), names(found.ports)]).toEqual(Array(2).fill(["bastion", "master-1", "master-2"]));
  expect(found.volumes).toHaveLength(5);
  expect((await cloud.http("load-balancer").get(`lbaas/pools/${found.pools[0].id}/members`)).members).toHaveLength(2);

  const groupId = found.security_groups.find((row) => row.name === `${name}-masters`).id;
  const domain = `${name}.example.org.`;
  const renamed = await ok(cluster({ group: "control", formerGroup: "masters", domain }).apply({ deleteData: true }));
  expect(labels(renamed, "update")).toEqual([`security group "${name}-control"`]);
  found = await own();
  expect(found.security_groups.find(({ id }) => id === groupId).name).toBe(`${name}-control`);
  expect(names(found.volumes)).toEqual(["master-1-data", "master-2-data"]);
  const addressOf = (node) => found.ports.find((row) => row.name === `${name}-${node}`).fixed_ips[0].ip_address;
  const { recordsets } = await cloud.http("dns").get(`zones/${found.zones[0].id}/recordsets?type=A`);
  expect(Object.fromEntries(recordsets.map((row) => [row.name, row.records]))).toEqual({
    [`master-1.${domain}`]: [addressOf("master-1")],
    [`master-2.${domain}`]: [addressOf("master-2")],
    [`api.${domain}`]: [found.floatingips.find((row) => row.description === `${name}-api`).floating_ip_address],
  });

  const order = ["master-1", "master-2", "bastion"].map((node) => `${name}-${node}`);
  const held = await ok(cluster({ image: `${name}-next` }).apply());
  expect([held.changed, labels(held, "replace", "held").length]).toEqual([true, 3]);
  expect((await own()).servers.map(({ id }) => id).sort()).toEqual(found.servers.map(({ id }) => id).sort());
  const steps = [];
  const hook = (step) => async (server) => {
    const { servers } = await own();
    const active = servers.filter(({ status }) => status === "ACTIVE");
    steps.push([
      step,
      server.attributes.name,
      active.length,
      active.filter(({ image }) => image.id === imageId).length,
    ]);
  };
  await ok(cluster().apply({ roll: true, drain: hook("drain"), checkHealth: hook("check") }));
  expect(steps).toEqual(
    order.flatMap((node, done) => [
      ["drain", node, 3, done],
      ["check", node, 3, done + 1],
    ]),
  );
  const rolled = await own();
  const kept = ({ ports, volumes, floatingips }) =>
    [...ports, ...volumes, ...floatingips].map((row) => JSON.stringify([row.id, row.fixed_ips, row.port_id])).sort();
  expect(kept(rolled)).toEqual(kept(found));
  const serverOf = (row) => rolled.servers.find((server) => row.name.startsWith(server.name)).id;
  for (const row of rolled.ports) expect(row.device_id).toBe(serverOf(row));
  for (const row of rolled.volumes) expect(row.attachments).toMatchObject([{ server_id: serverOf(row) }]);
  expect(await ok(cluster().plan())).toMatchObject({ changed: false });

  // The destroy also takes what the file no longer has.
  await ok(cluster({ size: 1, domain: undefined }).destroy());
  expect(Object.values(await own()).flat()).toEqual([]);
  expect(await ok(other.plan())).toMatchObject({ changed: false });
});
