// The arguments of Octavia's types that no scenario sets.
import { expect, test } from "vitest";
import { uniqueName } from "../../support/cloud.ts";
import { setUp } from "../../support/real.ts";

async function start(context, ...needs) {
  const { run, cloud, create } = await setUp(context, ["load-balancer", ...needs]);
  const name = uniqueName();
  const network_id = (await create("networking_network_v2", { name })).id;
  await create("networking_subnet_v2", { network_id, cidr: "10.63.0.0/24" });
  const show = async (plural, { id }) =>
    Object.values(await cloud.http("load-balancer").get(`lbaas/${plural}/${id}`))[0];
  return {
    run,
    cloud,
    create,
    show,
    name,
    config: { name, vip_network_id: network_id, loadbalancer_provider: "amphora" },
  };
}

test("TLS is set, changed and taken off on a listener and a pool", async (context) => {
  const { run, create, show, name, config } = await start(context, "load-balancer:2.27");
  const loadbalancer_id = (await create("lb_loadbalancer_v2", config)).id;
  const secret = async () => (await create("keymanager_secret_v1", { name })).state.secret_ref;
  const [one, two] = [await secret(), await secret()];

  const plain = { loadbalancer_id, protocol: "TERMINATED_HTTPS", protocol_port: 443, default_tls_container_ref: two };
  const tls = { tls_ciphers: "ECDHE-RSA-AES256-GCM-SHA384", tls_versions: ["TLSv1.2"], alpn_protocols: ["http/1.1"] };
  const tuned = {
    ...tls,
    default_tls_container_ref: one,
    sni_container_refs: [two],
    hsts_max_age: 600,
    hsts_include_subdomains: true,
    hsts_preload: true,
    timeout_member_connect: 1234,
    timeout_tcp_inspect: 56,
  };
  const listener = await create("lb_listener_v2", { ...plain, ...tuned });
  expect(await show("listeners", listener)).toMatchObject(tuned);
  await (await run.import("lb_listener_v2", listener.id)).settles({ ...plain, ...tuned });
  await listener.updates({ ...plain, tls_versions: ["TLSv1.3"] });
  expect(await show("listeners", listener)).toMatchObject({
    default_tls_container_ref: two,
    sni_container_refs: [],
    tls_versions: ["TLSv1.3"],
    hsts_max_age: null,
    hsts_include_subdomains: false,
    hsts_preload: false,
  });

  const base = { listener_id: listener.id, protocol: "HTTP", lb_method: "ROUND_ROBIN" };
  const secured = { ...tls, tls_enabled: true, tls_container_ref: one };
  const pool = await create("lb_pool_v2", { ...base, ...secured });
  expect(await show("pools", pool)).toMatchObject(secured);
  await pool.updates(base);
  expect(await show("pools", pool)).toMatchObject({ tls_enabled: false, tls_container_ref: null });

  const check = { type: "HTTPS", delay: 5, timeout: 3, max_retries: 1, max_retries_down: 4, http_method: "HEAD" };
  expect(await show("healthmonitors", await create("lb_monitor_v2", { ...check, pool_id: pool.id }))).toMatchObject(
    check,
  );
});

test("the VIP port has just the stated groups after every update, whoever put them there", async (context) => {
  const { cloud, create, show, config } = await start(context);
  const neutron = cloud.http("network");
  const group = async () => (await create("networking_secgroup_v2", { name: uniqueName() })).id;
  const [a, b] = [await group(), await group()];
  const lb = await create("lb_loadbalancer_v2", config);
  const port = `ports/${lb.state.vip_port_id}`;
  const groups = async () => (await neutron.get(port)).port.security_groups;

  // This is how upstream sets them.
  await neutron.put(port, { port: { security_groups: [a] } });
  await lb.updates({ ...config, security_group_ids: [a], description: "first" });
  expect(await groups()).toEqual([a]);
  await lb.updates({ ...config, security_group_ids: [b], description: "first" });
  const held = (await cloud.has("load-balancer:2.29")) ? [b] : undefined;
  expect([await groups(), (await show("loadbalancers", lb)).vip_sg_ids]).toEqual([[b], held]);
  await lb.updates({ ...config, security_group_ids: [b], description: "second" });
  expect(await groups()).toEqual([b]);
});
