import { expect, onTestFinished } from "vitest";
import * as sw from "../../src/index.ts";
import { PUBLIC_KEY } from "../scenarios/compute/public-key.ts";
import { Http, logIn } from "../support/http.ts";

export const errorsOf = (report) => report.objects.flatMap(({ label, error }) => (error ? `${label}: ${error}` : []));
export const entry = (report, label) => report.objects.find((each) => each.label === label);
export const isWrite = ({ service, method }) => service !== "identity" && method !== "GET";
export const isOnPool = ({ path }) => path.includes("/subnetpools");
export const refusal = (status) => ({
  status,
  body: { NeutronError: { type: "Refused", message: "No.", detail: "" } },
});

export async function openCloud(options = {}) {
  const sandbox = await sw.startSandbox({ transitionMs: 0, ...options });
  const sessions = {};
  const http = (service, user = "demo") => new Http(() => (sessions[user] ??= logIn(sandbox.env(user))), service);
  const stack = (declare, user = "demo", settings = {}) => {
    const made = new sw.Stack({ env: sandbox.env(user), provider: { max_retries: 0 }, backoffMs: 1, ...settings });
    declare(made);
    return made;
  };
  const named = (declare, name = "shop", user = "demo") => stack(declare, user, { name });
  const apply = async (declare, user = "demo") => {
    const report = await stack(declare, user).apply();
    expect(errorsOf(report)).toEqual([]);
    return report;
  };
  /** What `work` gives, and the writes that it sent. */
  const watch = async (work) => {
    const from = sandbox.requests.length;
    const report = await work();
    const requests = sandbox.requests.slice(from);
    return { report, requests, writes: requests.filter(isWrite).map(({ method, path }) => `${method} ${path}`) };
  };
  const expectSettled = async (declare) => {
    const { report, writes } = await watch(() => apply(declare));
    expect(report.objects.flatMap(({ changes }) => changes)).toEqual([]);
    expect({ writes, changed: report.changed }).toEqual({ writes: [], changed: false });
    return report;
  };
  const expectRefused = async (declare, message, operation = "apply") => {
    const { report, writes } = await watch(() => stack(declare)[operation]());
    expect({ writes, ok: report.ok }).toEqual({ writes: [], ok: false });
    expect(errorsOf(report).join("\n")).toMatch(message);
  };
  /** Cuts short the wait for the locks that a killed run has left. */
  const expireLocks = () => {
    for (const { id, name } of sandbox.snapshot().rows.subnetpools)
      if (name.endsWith(" lock")) sandbox.patch("subnetpools", id, { description: "expires after 0 ms" });
  };
  return {
    sandbox,
    expireLocks,
    http,
    neutron: http("network"),
    stack,
    named,
    apply,
    watch,
    expectSettled,
    expectRefused,
  };
}

export async function freshCloud(options = {}) {
  const cloud = await openCloud(options);
  onTestFinished(() => cloud.sandbox.close());
  return cloud;
}

const LISTS = {
  network: [
    "networks",
    "subnets",
    "routers",
    "ports",
    "floatingips",
    "security-groups",
    "security-group-rules",
    "subnetpools",
  ],
  compute: ["servers", "os-keypairs", "os-server-groups"],
  volume: ["volumes", "snapshots", "backups"],
  "load-balancer": ["loadbalancers", "listeners", "pools", "healthmonitors", "l7policies"].map(
    (each) => `lbaas/${each}`,
  ),
};

/** How many objects each collection holds. */
export async function listObjects({ http }) {
  const counts = {};
  for (const [service, paths] of Object.entries(LISTS)) {
    for (const path of paths) counts[path] = Object.values(await http(service).get(path)).find(Array.isArray).length;
  }
  return counts;
}

export function everyKind(stack) {
  const outside = stack.add(sw.network, { name: "public" }, { lifecycle: "exists-and-validates" });
  const net = stack.add(sw.network, { name: "net", tags: ["a"] });
  const sub = stack.add(sw.subnet, { name: "sub", network_id: net, cidr: "10.9.0.0/24" });
  const group = stack.add(sw.securityGroup, { name: "api", delete_default_rules: true });
  stack.add(sw.securityGroupRule, {
    security_group_id: group,
    direction: "egress",
    ethertype: "IPv4",
    remote_ip_prefix: "0.0.0.0/0",
  });
  const port = stack.add(
    sw.port,
    { name: "api-1", network_id: net, security_group_ids: [group], tags: ["role=master"] },
    { services: ["etcd"] },
  );
  const balancer = stack.add(sw.loadBalancer, { name: "lb", vip_subnet_id: sub }, { services: ["api"] });
  stack.add(
    sw.floatingIp,
    { pool: outside.attr("name"), port_id: balancer.attr("vip_port_id") },
    { services: ["api"] },
  );
  const router = stack.add(sw.router, { name: "edge", external_network_id: outside });
  stack.add(sw.routerInterface, { router_id: router, subnet_id: sub });
  const key = stack.add(sw.keyPair, { name: "key", public_key: PUBLIC_KEY });
  const apart = stack.add(sw.serverGroup, { name: "apart", policies: ["soft-anti-affinity"] });
  const server = stack.add(sw.server, {
    name: "vm",
    image_name: "cirros",
    flavor_name: "m1.tiny",
    key_pair: key.attr("name"),
    network: [{ port }],
    scheduler_hints: [{ group: apart }],
    user_data: "#cloud-config\n",
    metadata: { a: "b" },
  });
  const disk = stack.add(sw.volume, { name: "disk", size: 1 });
  const copy = stack.add(sw.volumeSnapshot, { name: "copy", volume_id: disk });
  const backup = stack.add(sw.volumeBackup, { name: "backup", volume_id: disk });
  stack.add(sw.volumeAttachment, { instance_id: server, volume_id: disk }, { dependsOn: [copy, backup] });
  const listener = stack.add(sw.listener, { loadbalancer_id: balancer, protocol: "HTTP", protocol_port: 80 });
  const pool = stack.add(sw.pool, { listener_id: listener, protocol: "HTTP", lb_method: "ROUND_ROBIN" });
  stack.add(sw.member, { pool_id: pool, address: port.attr("all_fixed_ips", 0), protocol_port: 80 });
  stack.add(sw.monitor, { pool_id: pool, type: "TCP", delay: 5, timeout: 3, max_retries: 2 });
  const policy = stack.add(sw.l7Policy, { name: "deny", listener_id: listener, action: "REJECT" });
  stack.add(sw.l7Rule, { l7policy_id: policy, type: "PATH", compare_type: "STARTS_WITH", value: "/admin" });
}

export async function ok(work) {
  const report = await work;
  expect(errorsOf(report)).toEqual([]);
  return report;
}

/** The cloud hears nothing from the n-th request that `counts` on. Tells whether the run came that far. */
export async function killRun({ sandbox, expireLocks }, n, counts, run) {
  const stop = new AbortController();
  let seen = 0;
  const when = (request) => {
    if (request.service === "identity") return false;
    if (counts(request)) seen++;
    return seen > n;
  };
  const lift = sandbox.inject({ when, before: () => stop.abort(), respond: refusal(400) });
  // A run that is stopped while it looks for the lock rejects.
  await run(stop.signal).catch((error) => (stop.signal.aborted ? undefined : Promise.reject(error)));
  lift();
  expireLocks();
  return stop.signal.aborted;
}
