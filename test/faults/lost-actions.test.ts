// Updates, actions and deletes whose reply is lost, or whose request is reset.
import { describe, expect, test } from "vitest";
import { bare, newFlavor, newImage, newVolume, nova, rootVolume, SERVER, small } from "../services/compute/servers.ts";
import { traffic } from "../services/load-balancer/listeners.ts";
import {
  cloud,
  GROUP,
  INTERFACE,
  lan,
  NETWORK,
  neutron,
  PORT,
  ROUTER,
  ROUTES,
  refusal,
  route,
  routedLan,
} from "../services/network/networking.ts";
import {
  ACCESS,
  networkConfig,
  ruleConfig,
  SERVICE,
  SHARE,
  SHARE_NETWORK,
  shareConfig,
} from "../services/share/shares.ts";
import { driver } from "../support/driver.ts";

const VOLUME = "blockstorage_volume_v3";
const FAULTS = {
  "a lost reply": { loseReply: "reset" },
  "a gateway's 504": { loseReply: 504 },
  "a reset": { reset: true },
} as const;

/** Fails the first attempt of every distinct write. Gives the actions, attachments and uploads that were accepted. */
function failEachWrite(d, fault) {
  const seen = new Set();
  const accepted: string[] = [];
  const isFirst = ({ service, method, path, body }) => {
    const key = JSON.stringify([method, path, body]);
    return service !== "identity" && method !== "GET" && !seen.has(key) && Boolean(seen.add(key));
  };
  d.inject({ when: isFirst, ...fault });
  d.inject({
    method: "POST",
    path: /action$|os-interface$/,
    after({ body }, reply) {
      const refused = Object.values(reply ?? {}).some((each: { code?: number }) => Number(each?.code) >= 400);
      if (!refused) accepted.push(...Object.keys(body));
    },
  });
  return accepted;
}

const newType = async (name) =>
  (await cloud.http("volume", "admin").post("types", { volume_type: { name } })).volume_type.name;
const newService = async (d) => (await d.create(SERVICE, { type: "ldap" })).id;

/** A type, its configuration, the change to it, and the actions that the change and the delete take. */
const CASES = {
  resize: async () => [SERVER, small, { flavor_id: await newFlavor() }, ["resize", "confirmResize"]],
  rebuild: async (d) => [
    SERVER,
    { ...small, rebuild_on_image_change: true },
    { image_id: await newImage(d) },
    ["rebuild"],
  ],
  stop: async () => [SERVER, small, { power_state: "shutoff" }, ["os-stop"]],
  "start and pause": async () => [
    SERVER,
    { ...small, power_state: "shutoff" },
    { power_state: "paused" },
    ["os-start", "pause"],
  ],
  "password and forced delete": async () => [SERVER, { ...small, force_delete: true }, { admin_pass: "s3cret-word" }],
  "server labels": async () => [
    SERVER,
    { ...small, tags: ["a"], metadata: { a: "1" } },
    { tags: ["b"], metadata: { b: "2" } },
    [],
  ],
  "another NIC": async (d) => [
    SERVER,
    small,
    { update_nics_in_place: true, network: [{ uuid: (await lan(d)).network_id }] },
    ["interfaceAttachment"],
  ],
  "another address": async (d) => {
    const uuid = (await lan(d)).network_id;
    return [
      SERVER,
      { ...small, network: [{ uuid, fixed_ip_v4: "10.0.0.50" }] },
      { update_nics_in_place: true, network: [{ uuid, fixed_ip_v4: "10.0.0.51" }] },
      [],
    ];
  },
  "root volume": async () => [
    SERVER,
    { ...bare, block_device: [rootVolume] },
    { block_device: [{ ...rootVolume, volume_size: 3, delete_on_termination: true }] },
    ["os-extend"],
  ],
  volume: async () => [
    VOLUME,
    { size: 1, metadata: { a: "1" } },
    {
      size: 2,
      metadata: { b: "2" },
      volume_type: await newType(crypto.randomUUID().slice(0, 8)),
      volume_retype_policy: "on-demand",
    },
    ["os-extend", "os-retype"],
  ],
  "volume attachment": async (d) => [
    "compute_volume_attach_v2",
    { instance_id: (await d.create(SERVER, small)).id, volume_id: await newVolume({ size: 1 }) },
    {},
    [],
  ],
  share: async () => [SHARE, shareConfig({ metadata: { a: "1" } }), { size: 2, metadata: { b: "2" } }, ["extend"]],
  "access rule": async (d) => [ACCESS, ruleConfig((await d.create(SHARE, shareConfig())).id), {}, ["deny_access"]],
  "share network": async (d) => [
    SHARE_NETWORK,
    { ...(await networkConfig(d)), security_service_ids: [await newService(d)] },
    { security_service_ids: [await newService(d)] },
    ["remove_security_service", "add_security_service"],
  ],
  "network tags": async () => [NETWORK, { tags: ["a", "x/y"] }, { name: "n", tags: ["b", "c"] }, []],
  "port addresses": async (d) => {
    const { network_id, subnet_id } = await lan(d);
    return [PORT, { network_id, fixed_ip: [{ subnet_id }] }, { fixed_ip: [{ subnet_id }, { subnet_id }] }, []];
  },
  routes: async (d) => [
    ROUTES,
    { router_id: (await routedLan(d)).router_id, routes: [route(1)] },
    { routes: [route(2)] },
    [],
  ],
  "router interface": async (d) => [
    INTERFACE,
    { router_id: (await d.create(ROUTER, {})).id, subnet_id: (await lan(d)).subnet_id },
    {},
    [],
  ],
  "load balancer": async (d) => ["lb_loadbalancer_v2", { vip_subnet_id: (await lan(d)).subnet_id }, { name: "lb" }, []],
  listener: async () => ["lb_listener_v2", (await traffic()).configs.lb_listener_v2, { name: "l" }, []],
  "member batch": async () => {
    const member = (protocol_port) => [{ address: "10.62.0.9", protocol_port }];
    return [
      "lb_members_v2",
      { pool_id: (await traffic()).configs.lb_monitor_v2.pool_id, member: member(80) },
      { member: member(81) },
      [],
    ];
  },
};

describe.each(Object.keys(FAULTS))("with %s at every write", (fault) => {
  test.each(Object.keys(CASES))("%s", async (name) => {
    const d = await driver();
    const [type, config, change, actions] = await CASES[name](d);
    const object = await d.create(type, config);
    const accepted = failEachWrite(d, FAULTS[fault]);
    if (Object.keys(change).length > 0) await object.updates({ ...config, ...change });
    const twin = object.in(d);
    await object.destroy();
    if (actions) expect(accepted).toEqual(actions);
    await twin.refresh();
    // A list outlives its destroy, empty.
    const list = { lb_members_v2: "member", [ROUTES]: "routes" }[type];
    expect(list ? twin.state[list]?.[0] : twin.state).toBeUndefined();
  });
});

test("an action that arrives after its gateway gave up is not done twice", async () => {
  const d = await driver();
  const config = { ...small, rebuild_on_image_change: true };
  const server = await d.create(SERVER, config);
  const imageRef = await newImage(d);
  const action = { method: "POST", path: /action$/, times: 1 };
  d.inject({ ...action, respond: { status: 504 } });
  d.inject({
    ...action,
    before: () => nova.post(`servers/${server.id}/action`, { rebuild: { imageRef } }),
    respond: {
      status: 409,
      body: {
        conflictingRequest: { code: 409, message: "Cannot 'rebuild' instance while it is in task_state rebuilding" },
      },
    },
  });
  await server.updates({ ...config, image_id: imageRef });
  expect(
    d
      .writes()
      .filter(({ path }) => path.endsWith("/action"))
      .map(({ status }) => status),
  ).toEqual([504, 409, 202]);
});

test("an action that is always lost ends, and says so", async () => {
  const d = await driver();
  const server = await d.create(SERVER, small);
  d.inject({ path: /action$/, reset: true });
  const { errors } = await server.tryApply({ ...small, power_state: "shutoff" });
  expect(errors.join()).toContain("may have taken effect");
  expect(server.state.power_state).toBe("active");
});

test("a quota refusal after a lost request fails at once", async () => {
  const d = await driver();
  const volume = await d.create(VOLUME, { size: 1 });
  d.mark();
  d.inject({ path: /action$/, times: 1, reset: true });
  d.inject({
    path: /action$/,
    respond: { status: 413, body: { overLimit: { code: 413, message: "Quota exceeded." } } },
  });
  expect((await volume.tryApply({ size: 2 })).errors.join()).toContain("Quota exceeded");
  expect(d.writes()).toHaveLength(2);
});

test("a conflict that cannot clear is not retried", async () => {
  const d = await driver();
  const group = await d.create(GROUP, { name: "g" });
  d.mark();
  d.inject({ method: "DELETE", respond: refusal(409, "SecurityGroupCannotRemoveDefault", "Insufficient rights.") });
  expect((await group.tryDestroy()).errors.join()).toContain("Insufficient rights");
  expect(d.writes()).toHaveLength(1);
});

test("a failed update keeps the tags, metadata and disk size that took effect, so they can be undone", async () => {
  const d = await driver();
  const config = { ...bare, block_device: [rootVolume] };
  const server = await d.create(SERVER, config);
  const block_device = [{ ...rootVolume, volume_size: 3 }];
  d.inject({
    service: "compute",
    path: /action$/,
    respond: { status: 403, body: { forbidden: { code: 403, message: "No." } } },
  });
  const { errors } = await server.tryApply({
    ...config,
    block_device,
    tags: ["t"],
    metadata: { k: "v" },
    flavor_id: await newFlavor(),
  });
  expect(errors).toHaveLength(1);
  expect(server.state).toMatchObject({ tags: ["t"], metadata: { k: "v" }, block_device, flavor_id: "1" });
  await server.updates({ ...config, block_device });
  expect([server.state.all_tags, server.state.all_metadata]).toEqual([[], {}]);
});

test("a half-done change of routes keeps both in the state", async () => {
  const d = await driver();
  const { router_id } = await routedLan(d);
  const routes = await d.create(ROUTES, { router_id, routes: [route(1)] });
  d.inject({ path: /remove_extraroutes/, respond: refusal(403, "PolicyNotAuthorized") });
  await routes.tryApply({ router_id, routes: [route(2)] });
  expect(routes.state.routes).toHaveLength(2);
});

async function attachedInterface(d, extra = {}) {
  const { network_id, subnet_id } = await lan(d);
  const external_network_id = (await neutron.get("networks?name=public")).networks[0].id;
  const router_id = (await d.create(ROUTER, { external_network_id })).id;
  return { network_id, router_id, link: await d.create(INTERFACE, { router_id, subnet_id, ...extra }) };
}

test("a router interface stays in the state when its router is denied", async () => {
  const d = await driver();
  const { link } = await attachedInterface(d);
  d.inject({ path: /remove_router_interface/, respond: refusal(404, "RouterNotFound") });
  expect((await link.tryDestroy()).errors.join()).toContain("RouterNotFound");
  expect(link.state).toBeDefined();
});

test("a stuck router interface names its floating IPs and routes", async () => {
  const d = await driver();
  const { network_id, router_id, link } = await attachedInterface(d, { timeouts: { delete: "100ms" } });
  const port_id = (await d.create(PORT, { network_id })).id;
  const { state } = await d.create("networking_floatingip_v2", { pool: "public", port_id });
  await d.create(ROUTES, { router_id, routes: [route(1)] });
  const [error] = (await link.tryDestroy()).errors;
  expect(error).toContain(`floating IP ${state.address}`);
  expect(error).toContain("the route to 192.168.1.0/24 via 10.0.0.9");
});

test("a stuck load balancer names its children, and a stuck pool its policy", async () => {
  const { d, listener, configs } = await traffic();
  const { loadbalancer_id } = configs.lb_listener_v2;
  const [error] = (await (await d.import("lb_loadbalancer_v2", loadbalancer_id)).tryDestroy()).errors;
  expect(error).toContain(listener.id);
  expect(error).toContain(configs.lb_monitor_v2.pool_id);

  const pool = await d.create("lb_pool_v2", {
    loadbalancer_id,
    protocol: "HTTP",
    lb_method: "ROUND_ROBIN",
    timeouts: { delete: "100ms" },
  });
  const policy = await d.create("lb_l7policy_v2", {
    listener_id: listener.id,
    action: "REDIRECT_TO_POOL",
    redirect_pool_id: pool.id,
  });
  expect((await pool.tryDestroy()).errors.join()).toContain(policy.id);
});
