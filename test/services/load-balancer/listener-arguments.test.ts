import { expect, test } from "vitest";
import { driver } from "../../support/driver.ts";
import { traffic } from "./listeners.ts";

test("allowed ranges settle in any order and spelling", async () => {
  const { d, configs } = await traffic();
  const config = { ...configs.lb_listener_v2, allowed_cidrs: ["192.0.2.7", "198.51.100.9/24", "10.0.0.0/8"] };
  d.inject({ service: "load-balancer", rewrite: (reply) => void reply.listener?.allowed_cidrs?.sort().reverse() });
  const it = await d.create("lb_listener_v2", config);
  expect(it.state.allowed_cidrs).toEqual(config.allowed_cidrs);
  await it.settles(config);
  await it.settles({ ...config, allowed_cidrs: config.allowed_cidrs.toReversed() });
});

test("zero limits are sent, and zero values that mean unset are not", async () => {
  const { d, configs } = await traffic();
  const sent = { ...configs.lb_listener_v2, connection_limit: 0, timeout_client_data: 0 };
  const config = { ...sent, hsts_max_age: 0, hsts_preload: false, default_pool_id: "", default_tls_container_ref: "" };
  const it = await d.create("lb_listener_v2", config);
  expect(d.writes()[0].body.listener).toEqual({ ...sent, admin_state_up: true });
  await it.settles(config);
  await it.settles({ ...config, client_authentication: "NONE" });
});

test("client certificates are asked for, and no longer", async () => {
  const { d, configs } = await traffic();
  const secret = (name) => `https://keys.example/v1/secrets/${name}`;
  const plain = { ...configs.lb_listener_v2, protocol: "TERMINATED_HTTPS", default_tls_container_ref: secret("own") };
  const checks = (client_authentication, client_ca_tls_container_ref, client_crl_container_ref) => ({
    client_authentication,
    client_ca_tls_container_ref,
    client_crl_container_ref,
  });
  const config = { ...plain, ...checks("MANDATORY", secret("ca"), secret("crl")) };
  const it = await d.create("lb_listener_v2", config);
  await it.settles(config);
  await it.updates(plain);
  expect(d.writes().map(({ body }) => body.listener)).toEqual([
    { ...config, admin_state_up: true },
    checks("NONE", null, null),
  ]);
});

test("a listener is found by a tag that has a comma", async () => {
  const { d, configs } = await traffic();
  const { id } = await d.create("lb_listener_v2", { ...configs.lb_listener_v2, name: "tagged", tags: ["a,b", "c"] });
  expect(await d.data("lb_listener_v2", { name: "tagged", tags: ["a,b"] })).toMatchObject({ id, tags: ["a,b", "c"] });
  await expect(d.data("lb_listener_v2", { name: "tagged", tags: ["a"] })).rejects.toThrow("No listener matches");
});

test("twenty listeners are added to one load balancer at once", async () => {
  const { d, configs } = await traffic();
  const ports = Array.from({ length: 20 }, (_, index) => 9000 + index);
  const made = await Promise.all(
    ports.map((protocol_port) => d.create("lb_listener_v2", { ...configs.lb_listener_v2, protocol_port })),
  );
  expect(made.map(({ state }) => state.protocol_port)).toEqual(ports);
  expect(d.writes().map(({ status }) => status)).toEqual(ports.map(() => 201));
});

test("a monitor's HTTP version settles as text", async () => {
  const { d, configs } = await traffic();
  const config = { ...configs.lb_monitor_v2, http_version: "1.0" };
  const it = await d.create("lb_monitor_v2", config);
  await it.settles(config);
  expect((await d.import("lb_monitor_v2", `${it.id}/${config.pool_id}`)).state.http_version).toBe("1.0");
});

test("a new redirect target keeps the status code", async () => {
  const { d, listener } = await traffic();
  const config = { listener_id: listener.id, action: "REDIRECT_PREFIX", redirect_http_code: 308 };
  const it = await d.create("lb_l7policy_v2", { ...config, redirect_prefix: "https://a.example" });
  await it.updates({ ...config, redirect_prefix: "https://b.example" });
  expect(it.state.redirect_http_code).toBe(308);
  const imported = await d.import("lb_l7policy_v2", it.id);
  await imported.updates({ listener_id: listener.id, action: "REJECT" });
  expect(imported.state).toMatchObject({ redirect_prefix: "", redirect_http_code: 0 });
});

test("policies that are created out of order end in their positions", async () => {
  const { d, configs } = await traffic();
  const made = [];
  for (const position of [4, 3, 2]) {
    const it = d.resource("lb_l7policy_v2");
    const config = { ...configs.lb_l7policy_v2, position };
    made.push({ it: await it.apply(config), config });
  }
  for (const { it, config } of made) {
    await it.settles(config);
    expect((await d.import("lb_l7policy_v2", it.id)).state.position).toBe(config.position);
  }
});

test("a position past the end settles while the policy is last", async () => {
  const { d, configs } = await traffic();
  const config = { ...configs.lb_l7policy_v2, position: 100 };
  const it = await d.create("lb_l7policy_v2", config);
  await it.settles(config);
  await d.create("lb_l7policy_v2", configs.lb_l7policy_v2);
  expect((await it.updates(config)).changed).toEqual(["position"]);
});

const listener = { loadbalancer_id: "x", protocol: "HTTP", protocol_port: 80 };
const monitor = { pool_id: "x", type: "HTTP", delay: 1, timeout: 1, max_retries: 1 };
const rule = { l7policy_id: "x", type: "PATH", compare_type: "REGEX", value: "/" };

test.each([
  ["lb_listener_v2", { ...listener, allowed_cidrs: ["10.0.0.0/33"] }, /allowed_cidrs/],
  ["lb_listener_v2", { ...listener, hsts_max_age: 60 }, /hsts_max_age.*TERMINATED_HTTPS/],
  ["lb_monitor_v2", { ...monitor, type: "TCP", url_path: "/" }, /url_path.*only for/],
  ["lb_monitor_v2", { ...monitor, domain_name: "example.org" }, /domain_name.*1\.1/],
  ["lb_l7policy_v2", { listener_id: "x", action: "REDIRECT_TO_POOL" }, /redirect_pool_id.*required/],
  ["lb_l7policy_v2", { listener_id: "x", action: "REJECT", redirect_url: "https://a.example" }, /redirect_url.*only/],
  ["lb_l7rule_v2", { ...rule, type: "cookie" }, /key.*required/],
  ["lb_l7rule_v2", { ...rule, key: "a" }, /key.*only for/],
  ["lb_l7rule_v2", { ...rule, value: "" }, /value.*empty/],
])("%s refuses %j in the plan", async (type, config, message) => {
  const { errors } = await (await driver()).resource(type).tryPlan(config);
  expect(errors).toEqual([expect.stringMatching(message)]);
});

test.each([
  ["lb_listener_v2", "tls_versions", ["TLSv1.3"], ["TLSv1.2", "TLSv1.3"]],
  ["lb_listener_v2", "alpn_protocols", ["h2"], ["h2", "http/1.0", "http/1.1"]],
  ["lb_pool_v2", "tls_versions", ["TLSv1.3"], ["TLSv1.2", "TLSv1.3"]],
])("%s: an empty %s restores the default, and settles", async (type, name, own, usual) => {
  const { d, configs } = await traffic();
  const { loadbalancer_id } = configs.lb_listener_v2;
  const certificate = "https://keys.example/v1/secrets/own";
  const base =
    type === "lb_pool_v2"
      ? { loadbalancer_id, protocol: "HTTP", lb_method: "ROUND_ROBIN", tls_enabled: true }
      : { ...configs.lb_listener_v2, protocol: "TERMINATED_HTTPS", default_tls_container_ref: certificate };
  const empty = { ...base, [name]: [] };
  const it = await d.create(type, empty);
  await it.settles(empty);
  await it.updates({ ...base, [name]: own });
  await it.settles(base);
  await it.updates(empty);
  expect((await d.import(type, it.id)).state[name].toSorted()).toEqual(usual);
});
