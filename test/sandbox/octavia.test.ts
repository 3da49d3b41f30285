import { expect, onTestFinished, test } from "vitest";
import { startSandbox } from "../../src/sandbox/index.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { Http, logIn } from "../support/http.ts";
import { NO_SUCH_ID, neutronAs } from "./neutron-client.ts";

const cloud = await testCloud();
const octavia = cloud.http("load-balancer");
const get = async (path) => Object.values(await octavia.get(`lbaas/${path}`))[0] as Record<string, never>;

async function answers(status, method, path, body?) {
  const reply = await octavia.request(method, `lbaas/${path}`, body);
  expect.soft(reply.status, `${method} ${path} ${JSON.stringify([body, reply.body])}`).toBe(status);
  return status < 300 ? Object.values(reply.body)[0] : reply.body;
}

test("bad load balancer requests are refused", async () => {
  expect(await answers(404, "GET", `pools/${NO_SUCH_ID}`)).toEqual({
    faultcode: "Client",
    faultstring: `Pool ${NO_SUCH_ID} not found.`,
    debuginfo: null,
  });
  for (const [label, path] of [
    ["Pool", `pools/${NO_SUCH_ID}/members`],
    ["L7Policy", `l7policies/${NO_SUCH_ID}/rules/${NO_SUCH_ID}`],
  ]) {
    const description = `${label} ${NO_SUCH_ID} not found.`;
    expect(await answers(404, "GET", path)).toEqual({ code: 404, title: "Bad Request", description });
  }
  await answers(400, "GET", "loadbalancers?colour=red");
  for (const loadbalancer of [{}, { vip_subnet_id: NO_SUCH_ID }, { colour: "red" }]) {
    await answers(400, "POST", "loadbalancers", { loadbalancer });
  }
});

test("a load balancer owns its ports, locks as a whole, and takes its parts with it", {
  timeout: 240_000,
  // That version brought `vip_sg_ids`.
  skip: !(await cloud.has("load-balancer:2.29")),
}, async () => {
  const neutron = await neutronAs("demo");
  const network = await neutron.make("networks", { name: uniqueName() });
  const subnet = await neutron.make("subnets", { network_id: network.id, cidr: "10.9.0.0/24", ip_version: 4 });
  const group = await neutron.make("security-groups", { name: uniqueName() });
  const ports = () => neutron.list(`ports?network_id=${network.id}`);

  const loadbalancer = { vip_network_id: network.id, vip_address: "10.9.0.99", vip_sg_ids: [group.id] };
  const made = await answers(201, "POST", "loadbalancers", { loadbalancer });
  const self = `loadbalancers/${made.id}`;
  const status = async () => (await octavia.find(`lbaas/${self}`))?.loadbalancer.provisioning_status;
  const becomes = (wanted) => expect.poll(status, { timeout: 60_000, interval: 100 }).toBe(wanted);
  const destroy = async () => {
    await octavia.delete(`lbaas/${self}?cascade=true`);
    await becomes(undefined);
  };
  onTestFinished(destroy);
  const write = async (code, method, path, body?) => {
    const reply = await answers(code, method, path, body);
    await becomes("ACTIVE");
    return reply;
  };
  expect.soft(made).toMatchObject({ provisioning_status: "PENDING_CREATE", vip_subnet_id: subnet.id, name: "" });
  await becomes("ACTIVE");

  const [vip, behind] = (await ports()).sort(
    (a, b) => Number(b.id === made.vip_port_id) - Number(a.id === made.vip_port_id),
  );
  const hidden = vip.security_groups.find((id) => id !== group.id);
  const secured = { device_owner: "Octavia", security_groups: expect.arrayContaining([hidden, group.id]) };
  expect
    .soft(vip)
    .toMatchObject({ ...secured, device_id: `lb-${made.id}`, admin_state_up: false, project_id: made.project_id });
  expect.soft(behind).toMatchObject({ ...secured, allowed_address_pairs: [{ ip_address: "10.9.0.99" }] });
  expect.soft(behind.project_id).not.toBe(made.project_id);
  await neutron.answers("404 SecurityGroupNotFound", "GET", `security-groups/${hidden}`);
  await neutron.edit(`ports/${vip.id}`, { security_groups: [group.id] });
  await neutron.edit(`ports/${vip.id}`, { security_groups: [hidden] }, "404 SecurityGroupNotFound");
  await write(200, "PUT", self, { loadbalancer: { vip_sg_ids: [] } });
  expect.soft((await ports()).map((port) => port.security_groups)).toEqual([[hidden], [hidden]]);

  const listener = { loadbalancer_id: made.id, protocol: "HTTP", protocol_port: 80 };
  const front = await write(201, "POST", "listeners", { listener });
  expect
    .soft(front)
    .toMatchObject({ connection_limit: -1, allowed_cidrs: null, insert_headers: {}, tls_versions: null });
  await answers(409, "POST", "listeners", { listener });
  const pool = { listener_id: front.id, protocol: "HTTP", lb_algorithm: "ROUND_ROBIN" };
  await answers(400, "POST", "pools", { pool: { ...pool, protocol: "UDP" } });
  const back = await write(201, "POST", "pools", { pool });
  await answers(409, "POST", "pools", { pool });

  const members = `pools/${back.id}/members`;
  const at = (protocol_port, more = {}) => ({ address: "10.9.0.7", protocol_port, ...more });
  await write(201, "POST", members, { member: at(1, { name: "kept", weight: 5 }) });
  await answers(409, "POST", members, { member: at(1) });
  await write(202, "PUT", `${members}?additive_only=true`, { members: [at(2)] });
  const { members_links } = await octavia.get(`lbaas/${members}?limit=1&address=10.9.0.7`);
  expect.soft(members_links).toEqual([{ rel: "next", href: expect.stringMatching(/members\?limit=1&marker=[\w-]+$/) }]);
  expect.soft(await get(members)).toHaveLength(2);
  await write(202, "PUT", members, { members: [at(1)] });
  expect.soft(await get(members)).toMatchObject([at(1, { name: "kept", weight: 1 })]);

  const healthmonitor = { pool_id: back.id, type: "HTTP", delay: 5, timeout: 3, max_retries: 2 };
  const monitor = await write(201, "POST", "healthmonitors", { healthmonitor });
  expect.soft(monitor).toMatchObject({ url_path: "/", expected_codes: "200", http_version: null, max_retries_down: 3 });
  await answers(409, "POST", "healthmonitors", { healthmonitor });
  const l7policy = { listener_id: front.id, action: "REDIRECT_TO_POOL", redirect_pool_id: back.id, position: 9 };
  const policy = await write(201, "POST", "l7policies", { l7policy });
  expect.soft(policy).toMatchObject({ position: 1, redirect_http_code: null });
  const rule = { type: "PATH", compare_type: "STARTS_WITH", value: "/api" };
  await answers(400, "POST", `l7policies/${policy.id}/rules`, { rule: { ...rule, type: "HEADER" } });
  await write(201, "POST", `l7policies/${policy.id}/rules`, { rule });
  await answers(409, "DELETE", `pools/${back.id}`);
  expect
    .soft(await get(`pools?loadbalancer_id=${made.id}`))
    .toMatchObject([{ healthmonitor_id: monitor.id, listeners: [{ id: front.id }] }]);

  await answers(400, "DELETE", self);
  await destroy();
  await answers(404, "GET", `listeners/${front.id}`);
  expect(await ports()).toEqual([]);
});

test("on the sandbox, a busy or failed load balancer refuses writes, and a failed one can be deleted", async () => {
  const sandbox = await startSandbox({ transitionMs: 600_000 });
  onTestFinished(() => sandbox.close());
  const session = logIn(sandbox.env());
  const http = new Http(() => session, "load-balancer");
  const { subnets } = await new Http(() => session, "network").get("subnets");
  const { id } = (await http.post("lbaas/loadbalancers", { loadbalancer: { vip_subnet_id: subnets[0].id } }))
    .loadbalancer;
  const listener = { loadbalancer_id: id, protocol: "TCP", protocol_port: 22 };
  const listen = () => http.post("lbaas/listeners", { listener });
  const remove = () => http.delete(`lbaas/loadbalancers/${id}?cascade=true`);

  await expect(listen()).rejects.toThrow(/409.*immutable/);
  await expect(remove()).rejects.toThrow(/409.*Invalid state PENDING_CREATE/);
  sandbox.patch("loadbalancers", id, { provisioning_status: "ACTIVE" });
  await listen();
  await expect(listen()).rejects.toThrow(/409.*immutable/);
  sandbox.patch("loadbalancers", id, { provisioning_status: "ERROR" });
  await expect(listen()).rejects.toThrow(/409.*immutable/);
  await remove();
  expect((await http.get(`lbaas/loadbalancers/${id}`)).loadbalancer.provisioning_status).toBe("PENDING_DELETE");
});
