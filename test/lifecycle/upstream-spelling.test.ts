// State is spelt as upstream spells it, so that outputs agree and upstream plans nothing on it.
import { expect, test } from "vitest";
import { lan, NETWORK, newGroup, PORT, SUBNET, show } from "../services/network/networking.ts";
import { uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";

test("an imported port with only the default group states no group and no flag", async () => {
  const d = await driver();
  const config = { network_id: (await lan(d)).network_id };
  const { id, state } = await d.create(PORT, config);
  const it = await d.import(PORT, id);
  expect(it.state).toMatchObject({ security_group_ids: null, no_security_groups: null, no_fixed_ip: null });
  await d.records(it.in(d), { ...config, security_group_ids: state.all_security_group_ids }, "security_group_ids");
  for (const flag of ["no_security_groups", "no_fixed_ip"]) {
    expect((await it.plan({ ...config, [flag]: true })).changed).toContain(flag);
  }
  const security_group_ids = [await newGroup(d)];
  await it.updates({ ...config, security_group_ids });
  expect((await show("ports", id)).security_groups).toEqual(security_group_ids);
  expect((await d.import(PORT, id)).state.security_group_ids).toEqual(security_group_ids);
});

test("an imported volume has an empty backup_id, as a created one does", async () => {
  const d = await driver();
  const created = await d.create("blockstorage_volume_v3", { size: 1 });
  const imported = await d.import("blockstorage_volume_v3", created.id);
  expect([created.state.backup_id, imported.state.backup_id]).toEqual(["", ""]);
  await d.records(imported, { size: 1, backup_id: "one-that-cinder-no-longer-tells" }, "backup_id");
});

test("a security service's password is null until set, and empty once removed", async () => {
  const d = await driver();
  const it = await d.create("sharedfilesystem_securityservice_v2", { type: "ldap" });
  expect(it.state.password).toBeNull();
  await it.updates({ type: "ldap", password: "hunter2" });
  await it.updates({ type: "ldap" });
  expect(it.state.password).toBe("");
});

test("an unused share network is found by the zeros that its own state holds", async () => {
  const d = await driver();
  const { network_id, subnet_id } = await lan(d);
  const type = "sharedfilesystem_sharenetwork_v2";
  const { id, state } = await d.create(type, { neutron_net_id: network_id, neutron_subnet_id: subnet_id });
  expect(state).toMatchObject({ ip_version: 0, segmentation_id: 0 });
  expect((await d.data(type, { neutron_net_id: network_id, ip_version: 0, segmentation_id: 0 })).id).toBe(id);
});

test("a port whose fixed_ip blocks are all empty has no address", async () => {
  const d = await driver();
  const { network_id, subnet_id } = await lan(d);
  const bare = { network_id, fixed_ip: [{ ip_address: "" }] };
  const it = await d.create(PORT, bare);
  expect((await show("ports", it.id)).fixed_ips).toEqual([]);
  await (await d.import(PORT, it.id)).settles(bare);
  for (const fixed_ip of [[{ subnet_id }], [{ subnet_id }, { ip_address: "10.0.0.77" }]]) {
    await it.updates({ network_id, fixed_ip });
    expect(it.state.all_fixed_ips).toHaveLength(fixed_ip.length);
    await it.updates(bare);
    expect((await show("ports", it.id)).fixed_ips).toEqual([]);
  }
});

test("an object found by one of its tags gives them all", async () => {
  const d = await driver();
  const labels = { name: uniqueName(), tags: ["blue", "green"] };
  const lb = await d.create("lb_loadbalancer_v2", { ...labels, vip_subnet_id: (await lan(d)).subnet_id });
  const child = { ...labels, loadbalancer_id: lb.id, protocol: "TCP" };
  await d.create("lb_listener_v2", { ...child, protocol_port: 22 });
  await d.create("lb_pool_v2", { ...child, lb_method: "SOURCE_IP" });
  const data = { container_format: "bare", disk_format: "raw", local_file_path: import.meta.filename };
  await d.create("images_image_v2", { ...labels, ...data });
  for (const type of ["lb_loadbalancer_v2", "lb_listener_v2", "lb_pool_v2", "images_image_v2"]) {
    expect((await d.data(type, { ...labels, tags: ["green"] })).tags.toSorted(), type).toEqual(labels.tags);
  }
});

test("omitting a subnet's service_types keeps them, and an empty list clears them", async () => {
  const d = await driver();
  const config = { network_id: (await lan(d)).network_id, cidr: "10.7.0.0/24" };
  const it = await d.create(SUBNET, { ...config, service_types: ["compute:nova"] });
  await it.settles(config);
  await it.updates({ ...config, service_types: [] });
  expect((await show("subnets", it.id)).service_types).toEqual([]);
});

test("tags are null until set, and an empty set once removed", async () => {
  const it = await (await driver()).create(NETWORK, {});
  expect(it.state.tags).toBeNull();
  await it.updates({ tags: ["blue"] });
  expect((await it.updates({})).planned.tags).toEqual([]);
  expect(it.state.tags).toEqual([]);
});
