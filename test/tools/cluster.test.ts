import { beforeAll, expect, onTestFinished, test } from "vitest";
import { buildPackage } from "../../scripts/build-package.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { converge, writesSince } from "./converge-command.ts";
import { CHECKOUT } from "./workspace.ts";

const LISTS = {
  networks: ["network", "networks"],
  subnets: ["network", "subnets"],
  routers: ["network", "routers"],
  security_groups: ["network", "security-groups"],
  ports: ["network", "ports"],
  floatingips: ["network", "floatingips"],
  servers: ["compute", "servers/detail"],
  loadbalancers: ["load-balancer", "lbaas/loadbalancers"],
  listeners: ["load-balancer", "lbaas/listeners"],
  pools: ["load-balancer", "lbaas/pools"],
  healthmonitors: ["load-balancer", "lbaas/healthmonitors"],
};

/** What plain HTTP finds of the cluster. */
async function inventory(cloud, name) {
  const lists = Object.entries(LISTS).map(async ([key, [service, path]]) => {
    const all = (await cloud.http(service).get(path))[key];
    return [key, all.filter((object) => (object.name || object.description || "").startsWith(name))];
  });
  return Object.fromEntries(await Promise.all(lists));
}

const versions = (found) =>
  Object.values(found)
    .flat()
    .map(({ id, revision_number }) => `${id} ${revision_number}`)
    .sort();

beforeAll(buildPackage);

test("the cluster example converges, settles, repairs drift and leaves nothing", async () => {
  const cloud = await testCloud();
  const name = uniqueName();
  const variables = { CLUSTER_NAME: name, CLUSTER_EXTERNAL_NETWORK: cloud.externalNetwork };
  const cluster = async (...args) => {
    const { status, stdout, stderr } = await converge(CHECKOUT, ["examples/cluster/stack.ts", ...args], variables);
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };
  let destroyed = false;
  onTestFinished(async () => void (destroyed || (await cluster("--destroy", "--yes"))));

  const { services, objects } = JSON.parse(await cluster("--yes", "--json"));
  expect(objects.filter(({ mark }) => mark !== "own")).toEqual([]);
  const built = await inventory(cloud, name);
  expect(built.servers.map(({ status }) => status)).toEqual(Array(4).fill("ACTIVE"));
  const masters = built.ports.filter((port) => port.tags.includes("group=masters"));
  const addresses = masters.map((port) => port.fixed_ips[0].ip_address).sort();
  expect(addresses).toHaveLength(3);
  const floating = (suffix) =>
    built.floatingips.find((ip) => ip.description === `${name}-${suffix}`).floating_ip_address;
  expect(services.ssh).toEqual([floating("bastion")]);
  expect(services["kube-apiserver"].sort()).toEqual(
    [...addresses, built.loadbalancers[0].vip_address, floating("api")].sort(),
  );
  const { members } = await cloud.http("load-balancer").get(`lbaas/pools/${built.pools[0].id}/members`);
  expect(members.map(({ address }) => address).sort()).toEqual(addresses);

  const position = cloud.sandbox?.requests.length;
  expect(await cluster("--yes")).toContain("Nothing to change.");
  expect(writesSince(cloud.sandbox, position)).toEqual([]);
  expect(versions(await inventory(cloud, name))).toEqual(versions(built));

  const neutron = cloud.http("network");
  const rule = objects.find(({ kind }) => kind === "security group rule");
  await neutron.put(`ports/${masters[0].id}`, { port: { security_groups: [] } });
  await neutron.put(`ports/${masters[0].id}/tags`, { tags: ["theirs", `stackwright-stack:${name}`] });
  await neutron.delete(`security-group-rules/${rule.id}`);
  expect(await cluster("--yes")).toContain("Done: 1 created, 1 updated");
  const { port } = await neutron.get(`ports/${masters[0].id}`);
  expect(port.security_groups).toEqual(masters[0].security_groups);
  expect(port.tags.sort()).toEqual([`cluster=${name}`, "group=masters", `stackwright-stack:${name}`, "theirs"]);
  const rules = await neutron.get(`security-group-rules?security_group_id=${port.security_groups[0]}`);
  expect(rules.security_group_rules.filter((each) => each.port_range_min === 6443)).toHaveLength(1);

  expect(await cluster("--destroy", "--yes")).toContain(`Done: ${objects.length} deleted`);
  destroyed = true;
  expect(versions(await inventory(cloud, name))).toEqual([]);
});
