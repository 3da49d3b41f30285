// A cloud that is too old for an argument, or lacks its extension, is found out in the plan.
import { expect, test } from "vitest";
import { rootVolume, SERVER, small } from "../services/compute/servers.ts";
import { lan, NETWORK, refusal, SUBNET } from "../services/network/networking.ts";
import { attached } from "../services/volume/support.ts";
import { driver } from "../support/driver.ts";

const offering = (service, ...versions) => ({ service, path: /^\/$/, respond: { status: 200, body: { versions } } });
const novaAt = (version) => offering("compute", { id: "v2.0", version: "" }, { id: "v2.1", version });
const NO_EXTENSIONS = { path: /extensions$/, rewrite: () => ({ extensions: [] }) };
const errorsOf = async (it, config) => (await it.tryPlan(config)).errors.join();

test("a change of delete_on_termination needs Nova 2.85, and other changes do not", async () => {
  const d = await driver();
  d.inject(novaAt("2.79"));
  const config = (more) => ({ ...small, image_id: undefined, block_device: [{ ...rootVolume, ...more }] });
  const server = await d.create(SERVER, config({}));
  expect(await errorsOf(server, config({ delete_on_termination: true }))).toContain(
    "block_device with a changed delete_on_termination needs version 2.85 of Nova's API, and this cloud has 2.79",
  );
  expect((await server.plan(config({ volume_size: 3 }))).action).toBe("update");
});

test("a replacement that the cloud cannot make is refused before the delete", async () => {
  const d = await driver();
  d.inject(novaAt("2.60"));
  const server = await d.create(SERVER, small);
  const block_device = [{ ...rootVolume, volume_type: "__DEFAULT__" }];
  expect(await errorsOf(server, { ...small, block_device })).toMatch(/with volume_type needs version 2.67/);
});

test("only a key pair with a dot or an @ in its name needs Nova 2.92", async () => {
  const d = await driver();
  d.inject(novaAt("2.87"));
  const pair = d.resource("compute_keypair_v2");
  expect(await errorsOf(pair, { name: "ada@example.org" })).toContain("name needs version 2.92 of Nova's API");
  expect(await errorsOf(pair, { name: "ada" })).toBe("");
});

test("an attached volume grows from Cinder 3.42 on", async () => {
  const { d, it } = await attached({ enable_online_resize: true });
  d.inject(offering("volumev3", { id: "v3.0", version: "3.40" }));
  expect(await errorsOf(it, { size: 2, enable_online_resize: true })).toContain("needs version 3.42 of Cinder's");
});

test.each([
  [NETWORK, { dns_domain: "example.org." }, "dns_domain needs Neutron's dns-integration extension"],
  ["networking_secgroup_v2", { name: "web", stateful: false }, "stateful needs Neutron's stateful-security-group"],
  ["networking_router_v2", { distributed: false }, "distributed needs Neutron's dvr extension"],
  ["networking_address_group_v2", { addresses: ["10.0.0.0/8"] }, "It needs Neutron's address-group extension"],
])("%s with %j needs an extension", async (type, config, message) => {
  const d = await driver();
  d.inject(NO_EXTENSIONS);
  expect(await errorsOf(d.resource(type), config)).toContain(message);
});

test("a cloud that does not tell is believed, and a plan that needs nothing asks for no feature", async () => {
  const d = await driver();
  await d.resource(NETWORK).plan({ name: "web", transparent_vlan: false });
  expect(d.requests().filter(({ path }) => !/tokens|quotas/.test(path))).toEqual([]);
  d.inject({ path: /extensions$/, respond: refusal(403, "PolicyNotAuthorized") });
  d.inject(offering("load-balancer", { id: "v2.0" }));
  await d.resource(NETWORK).plan({ dns_domain: "example.org." });
  await d.resource("lb_loadbalancer_v2").plan({ vip_subnet_id: "s", tags: ["a"] });
});

test("an image that is not hidden says nothing of it, since Glance before 2.7 refuses the key", async () => {
  const d = await driver();
  d.inject(offering("image", { id: "v2.6" }, { id: "v2.5" }));
  const config = { name: "a", disk_format: "raw", container_format: "bare", local_file_path: import.meta.filename };
  await d.create("images_image_v2", config);
  expect(d.writes()[0].body).not.toHaveProperty("os_hidden");
  const next = (await driver()).resource("images_image_v2");
  expect(await errorsOf(next, { ...config, hidden: true })).toContain("this cloud has 2.6");
});

test("an option that Octavia's provider lacks is refused once, in its words", async () => {
  const d = await driver();
  const { subnet_id } = await lan(d);
  const faultstring = "Provider 'ovn' does not support a requested option: OVN provider does not support flavors";
  d.inject({
    service: "load-balancer",
    method: "POST",
    respond: { status: 501, body: { faultcode: "Server", faultstring } },
  });
  d.mark();
  await expect(d.create("lb_loadbalancer_v2", { vip_subnet_id: subnet_id })).rejects.toThrow(faultstring);
  expect(d.writes()).toHaveLength(1);
});

test("a blocked delete does not blame OVN's metadata port", async () => {
  const d = await driver();
  const network = await d.create(NETWORK, { timeouts: { delete: "0s" } });
  const owned = (id, device_owner) => ({ id, network_id: network.id, device_owner, fixed_ips: [], mac_address: "" });
  const ports = [owned("metadata", "network:distributed"), owned("guest", "compute:nova")];
  d.inject({ method: "DELETE", respond: refusal(409, "NetworkInUse") });
  d.inject({ method: "GET", path: /ports$/, rewrite: () => ({ ports }) });
  const error = (await network.tryDestroy()).errors.join();
  expect([error.includes("guest"), error.includes("metadata")]).toEqual([true, false]);
});

test("a subnet with DHCP and no pool names the cause where OVN fails on it", async () => {
  const d = await driver();
  const { id: network_id } = await d.create(NETWORK, {});
  d.inject({
    method: "PUT",
    path: /subnets/,
    respond: refusal(500, "MechanismDriverError", "update_subnet_postcommit failed."),
  });
  const config = { network_id, cidr: "10.3.0.0/24", no_allocation_pool: true };
  await expect(d.create(SUBNET, config)).rejects.toThrow("OVN needs an address from a pool");
});
