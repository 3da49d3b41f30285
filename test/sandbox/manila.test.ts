import { expect, onTestFinished, test } from "vitest";
import { make } from "../scenarios/volume/support.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { deleteAndWait } from "../support/objects/volume.ts";

const cloud = await testCloud();
const [manila, neutron] = [cloud.http("share"), cloud.http("network")];
const at = (version) => ({ "x-openstack-manila-api-version": version });
const eventually = (look) => expect.poll(look, { timeout: 120_000, interval: 100 });

async function status(method, path, body?, version = "2.45") {
  return (await manila.request(method, path, body, at(version))).status;
}

async function made(kind, body) {
  const id = await make(manila, kind, body);
  onTestFinished(() => deleteAndWait(manila, `${kind}s/${id}`));
  return id;
}

test("Manila refuses bad requests", async () => {
  const create = (share) => status("POST", "shares", { share: { share_proto: "NFS", size: 1, ...share } });
  expect(await create({})).toBe(400);
  expect(await create({ share_type: "serverless", size: 0 })).toBe(400);
  if (!cloud.isOld) expect(await create({ share_type: "serverless", is_public: true })).toBe(403);
  expect(await create({ share_type: "none-such" })).toBe(404);
  expect(await status("GET", "shares", undefined, "2.99")).toBe(406);
  expect(await status("GET", "share-access-rules", undefined, "2.44")).toBe(404);
  expect(await status("GET", `share-access-rules?share_id=${crypto.randomUUID()}`)).toBe(400);
  expect(await status("POST", "security-services", { security_service: { type: "LDAP" } })).toBe(400);
});

test("a share server's ports come with the first share and go after the share network", async () => {
  const network_id = (await neutron.post("networks", { network: { name: uniqueName() } })).network.id;
  onTestFinished(() => neutron.delete(`networks/${network_id}`));
  const { subnet } = await neutron.post("subnets", { subnet: { network_id, cidr: "10.8.0.0/24", ip_version: 4 } });
  const ports = async () => (await neutron.get(`ports?network_id=${network_id}&device_owner=manila:share`)).ports;
  const share_network = { neutron_net_id: network_id, neutron_subnet_id: subnet.id };
  const share_network_id = (await manila.post("share-networks", { share_network })).share_network.id;
  const path = `share-networks/${share_network_id}`;
  expect(await ports()).toEqual([]);

  const id = await make(manila, "share", { share_proto: "NFS", size: 1, share_network_id });
  const found = (await ports()).sort((a, b) => a.name.localeCompare(b.name));
  const common = { project_id: await cloud.projectId(), status: "DOWN", security_groups: [expect.any(String)] };
  const nameOf = (index) => (cloud.isOld ? "" : `${found[0].device_id}_${index}`);
  expect(found).toMatchObject([0, 1].map((index) => ({ ...common, name: nameOf(index) })));
  const { export_locations } = await manila.get(`shares/${id}/export_locations`, at("2.14"));
  const addresses = found.map((port) => port.fixed_ips[0].ip_address);
  expect(export_locations.map((each) => each.path.split(":")[0]).sort()).toEqual(addresses.sort());
  expect((await manila.get(path)).share_network).toMatchObject({ cidr: "10.8.0.0/24", ip_version: 4 });
  expect(await status("PUT", path, { share_network })).toBe(403);
  expect(await status("DELETE", path)).toBe(409);

  await deleteAndWait(manila, `shares/${id}`);
  expect(await ports()).toHaveLength(2);
  await manila.delete(path);
  expect(await status("GET", path)).toBe(404);
  await eventually(ports).toEqual([]);
});

test("shares take access rules, come in pages, and are held by snapshots", async () => {
  const share = { name: uniqueName(), share_proto: "NFS", size: 1, share_type: "serverless", metadata: { a: "1" } };
  const [first, id] = [await made("share", share), await made("share", share)];
  const listed = async (offset) =>
    (await manila.get(`shares/detail?name=${share.name}&limit=1&offset=${offset}`)).shares;
  expect([await listed(0), await listed(1), await listed(2)]).toMatchObject([[{ id }], [{ id: first }], []]);

  const action = `shares/${id}/action`;
  const allow_access = { access_type: "ip", access_to: "10.0.0.0/24" };
  const { access } = await manila.post(action, { allow_access }, at("2.45"));
  expect(access).toMatchObject({ state: "queued_to_apply", access_level: "rw" });
  expect(await status("POST", action, { allow_access })).toBe(400);
  expect(await status("POST", action, { allow_access: { access_type: "ip", access_to: "fd00::1" } }, "2.37")).toBe(400);
  expect(await status("POST", action, { deny_access: { access_id: access.id } })).toBe(202);
  await eventually(() => status("GET", `share-access-rules/${access.id}`)).toBe(404);

  expect(await status("POST", action, { extend: { new_size: 1 } })).toBe(400);
  expect(await status("DELETE", `shares/${id}/metadata/none`)).toBe(404);
  await manila.post(`shares/${id}/metadata`, { metadata: { b: "2" } });
  expect(await manila.get(`shares/${id}/metadata`)).toEqual({ metadata: { a: "1", b: "2" } });
  await made("snapshot", { share_id: id });
  expect(await status("DELETE", `shares/${id}`)).toBe(403);
});
