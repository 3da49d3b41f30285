// Edits that must not cost an object which upstream keeps: empty, omitted and unknown values, and others.
import { expect, test } from "vitest";
import { plan } from "../../src/lifecycle/plan.ts";
import { resources } from "../../src/services/index.ts";
import { bare, glance, newImage, rootVolume, SERVER, small } from "../services/compute/servers.ts";
import { lan, NETWORK, newGroup, RULE } from "../services/network/networking.ts";
import { driver, UNKNOWN } from "../support/driver.ts";

const group = (max_server_per_host) => ({ name: "g", policies: ["anti-affinity"], rules: [{ max_server_per_host }] });
const offline = (network_mode) => ({ ...small, network: [], network_mode });

test.each([
  [SERVER, offline, "none", "", /network_mode is empty, which would replace/],
  ["compute_servergroup_v2", group, 2, 0, /rules has an empty max_server_per_host, which would replace/],
])("%s: an empty value that is no valid one replaces nothing", async (type, config, value, empty, refusal) => {
  const it = await (await driver()).create(type, config(value));
  expect((await it.tryPlan(config(empty))).errors).toEqual([expect.stringMatching(refusal)]);
  expect((await it.plan(config(null))).action).toBe("replace");
});

test("an empty protocol is a valid one", async () => {
  const d = await driver();
  const config = { security_group_id: await newGroup(d), direction: "ingress", ethertype: "IPv4" };
  const rule = await d.create(RULE, { ...config, protocol: "tcp" });
  expect((await rule.plan({ ...config, protocol: "" })).action).toBe("replace");
});

test("only a new load balancer must say where its address is", async () => {
  const d = await driver();
  const lb = await d.create("lb_loadbalancer_v2", { vip_subnet_id: (await lan(d)).subnet_id });
  await lb.settles({ vip_subnet_id: "" });
  for (const it of [d.resource("lb_loadbalancer_v2"), lb]) {
    const { errors } = await it.tryPlan({ availability_zone: "other" });
    expect(errors).toEqual([expect.stringContaining("vip_subnet_id is required")]);
  }
});

test("a network block that names nothing keeps its NIC", async () => {
  const server = await (await driver()).create(SERVER, small);
  for (const block of [{}, { uuid: "" }, { name: "" }]) await server.settles({ ...small, network: [block] });
  const { errors } = await server.tryPlan({ ...small, network: [{}, {}] });
  expect(errors).toEqual([expect.stringContaining("block 2 has none")]);
});

test("an unknown boot_index keeps the server", async () => {
  const config = (boot_index) => ({ ...bare, block_device: [{ ...rootVolume, boot_index }] });
  const server = await (await driver()).create(SERVER, config(0));
  expect((await server.plan(config(UNKNOWN))).action).toBe("update");
});

test("transparent_vlan = false is an edit, but is never sent", async () => {
  const d = await driver();
  const network = await d.create(NETWORK, { transparent_vlan: true });
  await network.settles({});
  d.mark();
  await network.apply({ transparent_vlan: false });
  expect(d.writes().find(({ method }) => method === "POST").body.network).not.toHaveProperty("vlan_transparent");
  expect(network.state.transparent_vlan).toBe(false);
});

test.each([
  ["objectstorage_container_v1", { name: "site" }, "name", "other"],
  ["networking_subnetpool_v2", { name: "p", prefixes: ["10.0.0.0/8"], shared: true }, "shared", false],
  ["identity_limit_v3", { resource_limit: 5, description: "d" }, "resource_limit", 0],
  ["identity_limit_v3", { resource_limit: 5, description: "d" }, "description", null],
])("%s, which upstream would keep, is replaced only on request: %j", (type, values, name, value) => {
  const prior = { id: "1", region: "here", ...values };
  const planFor = (changes) =>
    plan(resources.get(`openstack_${type}`), { config: { ...values, ...changes }, prior, privateState: {}, env: {} });
  const errors = (changes) => planFor(changes).diagnostics.filter(({ severity }) => severity === "error");
  expect(errors({ [name]: value })).toMatchObject([{ path: [name], detail: expect.stringContaining("tofu taint") }]);
  expect(errors({ [name]: value, region: "there" })).toEqual([]);
  expect(planFor({ [name]: UNKNOWN }).replace).toEqual([]);
});

test("new personality content keeps the server, and a new path does not", async () => {
  const d = await driver();
  const config = (file, content) => ({ ...small, personality: [{ file, content }] });
  const server = await d.create(SERVER, config("/a", "one"));
  await d.records(server, config("/a", "two"), "personality");
  expect((await server.plan(config("/b", "two"))).action).toBe("replace");
});

test("a segment settles on the physical network that Neutron picks", async () => {
  const d = await driver({ user: "admin" });
  const config = { network_id: (await d.create(NETWORK, {})).id, network_type: "vlan" };
  const segment = await d.create("networking_segment_v2", config);
  await segment.settles(config);
  expect((await d.import("networking_segment_v2", segment.id)).state.physical_network).toMatch(/^physnet/);
});

test("an imported image keeps its properties if they are omitted, and loses them to {}", async () => {
  const d = await driver();
  const id = await newImage(d, "plain");
  d.sandbox.patch("images", id, { team: "web" });
  const config = { name: "plain", disk_format: "raw", container_format: "bare", visibility: "shared" };
  const image = await (await d.import("images_image_v2", id)).apply(config);
  expect(await glance.get(`images/${id}`)).toHaveProperty("team");
  await image.updates({ ...config, properties: {} });
  expect(await glance.get(`images/${id}`)).not.toHaveProperty("team");
});

test("a config drive that an imported server lacks is not merely recorded", async () => {
  const d = await driver();
  const server = await d.import(SERVER, (await d.create(SERVER, small)).id);
  await server.settles(small);
  expect((await server.plan({ ...small, config_drive: true })).action).toBe("replace");
});
