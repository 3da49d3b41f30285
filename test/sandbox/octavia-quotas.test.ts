import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { quotaProject, refusal } from "./quota-project.ts";

const cloud = await testCloud();
const project = await quotaProject(cloud);
// The wording is that of the newest release, and another operator's limits are not ours to set.
const options = { timeout: 240_000, skip: cloud.kind === "named" || cloud.isOld };
const [octavia, neutron] = [project.http("load-balancer"), project.http("network")];
const send = async (method, path, body) => refusal(await octavia.request(method, `lbaas/${path}`, body));

test("Octavia takes two spellings of a limit, and null for the default", options, async () => {
  const path = `lbaas/quotas/${project.id}`;
  expect((await octavia.request("PUT", path, { quota: { pool: 9 } })).status).toBe(403);
  expect((await project.limit("load-balancer", { pool: -2 })).status).toBe(400);
  expect((await project.limit("load-balancer", { loadbalancer: 2, health_monitor: 3, pool: 4 })).status).toBe(202);
  await project.limit("load-balancer", { pool: null });
  expect((await octavia.get(path)).quota).toMatchObject({ load_balancer: 2, health_monitor: 3, pool: -1 });
  expect((await octavia.get(`${path}/default`)).quota.load_balancer).toBe(-1);
});

test("Octavia refuses what does not fit", options, async () => {
  const { network } = await neutron.post("networks", { network: { name: uniqueName() } });
  onTestFinished(() => neutron.delete(`networks/${network.id}`));
  const subnet = { network_id: network.id, cidr: "10.7.0.0/24", ip_version: 4, enable_dhcp: false };
  const loadbalancer = { vip_subnet_id: (await neutron.post("subnets", { subnet })).subnet.id };
  const loadbalancer_id = (await octavia.post("lbaas/loadbalancers", { loadbalancer })).loadbalancer.id;
  const self = `lbaas/loadbalancers/${loadbalancer_id}`;
  const status = async () => (await octavia.find(self))?.loadbalancer.provisioning_status;
  const becomes = (wanted) => expect.poll(status, { timeout: 90_000, interval: 50 }).toBe(wanted);
  onTestFinished(async () => {
    await octavia.delete(`${self}?cascade=true`);
    await becomes(undefined);
  }, 90_000);
  await becomes("ACTIVE");
  const pool = { loadbalancer_id, protocol: "HTTP", lb_algorithm: "ROUND_ROBIN" };
  const pool_id = (await octavia.post("lbaas/pools", { pool })).pool.id;
  await becomes("ACTIVE");

  await project.limit("network", { port: 1, force: true });
  expect(await send("POST", "loadbalancers", { loadbalancer })).toBe(
    "500 Provider 'amphora' reports error: ConflictException: 409",
  );
  await cloud.http("network", "admin").delete(`quotas/${project.id}`);

  await project.limit("load-balancer", { loadbalancer: 1, listener: 0, pool: 1, member: 1, healthmonitor: 0 });
  const members = [80, 81].map((protocol_port) => ({ address: "10.7.0.9", protocol_port }));
  const healthmonitor = { pool_id, type: "TCP", delay: 5, timeout: 5, max_retries: 1 };
  expect([
    await send("POST", "loadbalancers", { loadbalancer }),
    await send("POST", "listeners", { listener: { loadbalancer_id, protocol: "HTTP", protocol_port: 80 } }),
    await send("POST", "pools", { pool }),
    await send("PUT", `pools/${pool_id}/members`, { members }),
    await send("POST", "healthmonitors", { healthmonitor }),
  ]).toEqual(
    ["Load Balancer", "Listener", "Pool", "Member", "Health Monitor"].map(
      (label) => `403 Quota has been met for resources: ${label}`,
    ),
  );
  expect(await status()).toBe("ACTIVE");
  await octavia.put(`lbaas/pools/${pool_id}/members`, { members: members.slice(1) });
  await becomes("ACTIVE");
});
