import { expect, onTestFinished, test } from "vitest";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { deleteAndWait } from "../support/objects/volume.ts";
import { NO_SUCH_ID, neutronAs } from "./neutron-client.ts";

const cloud = await testCloud();
const neutron = await neutronAs("demo");
const cinder = cloud.http("volume");
const imageRef = (await cloud.http("image").get("images?name=cirros")).images[0].id;
const WAIT = { timeout: 90_000, interval: cloud.sandbox ? 20 : 400 };

function novaAs(user) {
  return async (status, method, path, body = undefined, version = "2.1") => {
    const headers = { "openstack-api-version": `compute ${version}` };
    const reply = await cloud.http("compute", user).request(method, path, body, headers);
    expect.soft(reply.status, `${method} ${path} ${JSON.stringify(body)}: ${JSON.stringify(reply.body)}`).toBe(status);
    return reply.body;
  };
}
const [nova, admin] = [novaAs("demo"), novaAs("admin")];
const show = async (path, version = "2.46") => (await nova(200, "GET", path, undefined, version)).server;
const volumeStatus = async (id) => (await cinder.find(`volumes/${id}`))?.volume.status;

async function reaches(path, status) {
  const state = (server) => [server.status, server["OS-EXT-STS:task_state"]];
  await expect.poll(async () => state(await show(path)), WAIT).toEqual([status, null]);
}

async function remove(path) {
  await cloud.http("compute").delete(path);
  await expect.poll(() => cloud.http("compute").find(path), WAIT).toBeUndefined();
}

async function boot(fields, status = "ACTIVE", hints = {}) {
  const body = { server: { name: uniqueName(), flavorRef: "1", imageRef, ...fields }, "os:scheduler_hints": hints };
  const path = `servers/${(await nova(202, "POST", "servers", body, "2.67")).server.id}`;
  onTestFinished(() => remove(path), WAIT.timeout);
  await reaches(path, status);
  return path;
}

test("flavors, key pairs and zones follow the microversion", async () => {
  await nova(406, "GET", "flavors", undefined, "2.999");
  await nova(200, "GET", "os-tenant-networks");
  await nova(404, "GET", "os-tenant-networks", undefined, "2.36");
  expect((await nova(200, "GET", "os-availability-zone")).availabilityZoneInfo[0].zoneName).toBe("nova");

  const name = uniqueName();
  const flavor = { name, id: name, ram: 64, vcpus: 1, disk: 1, "os-flavor-access:is_public": false };
  await nova(403, "POST", "flavors", { flavor });
  await admin(400, "POST", "flavors", { flavor: { ...flavor, description: "d" } });
  expect((await admin(200, "POST", "flavors", { flavor })).flavor.swap).toBe("");
  await admin(409, "POST", "flavors", { flavor });
  await admin(200, "POST", `flavors/${name}/os-extra_specs`, { extra_specs: { a: "1", b: "2" } });
  await admin(200, "DELETE", `flavors/${name}/os-extra_specs/a`);
  const updated = await admin(200, "PUT", `flavors/${name}`, { flavor: { description: "d" } }, "2.75");
  expect(updated.flavor).toMatchObject({ description: "d", swap: 0, extra_specs: { b: "2" } });
  expect(await nova(404, "GET", `flavors/${name}`)).toHaveProperty("itemNotFound.code", 404);
  await admin(202, "DELETE", `flavors/${name}`);

  await nova((await cloud.has("compute:2.92")) ? 400 : 406, "POST", "os-keypairs", { keypair: { name } }, "2.92");
  await nova(400, "POST", "os-keypairs", { keypair: { name, public_key: "ssh-rsa nonsense" } });
  const { public_key, fingerprint, private_key } = (await nova(200, "POST", "os-keypairs", { keypair: { name } }))
    .keypair;
  expect(private_key).toContain("PRIVATE KEY");
  await nova(409, "POST", "os-keypairs", { keypair: { name, public_key } });
  await nova(403, "GET", `os-keypairs/${name}?user_id=other`, undefined, "2.10");
  await nova(202, "DELETE", `os-keypairs/${name}`);
  const imported = await nova(201, "POST", "os-keypairs", { keypair: { name, public_key } }, "2.2");
  expect(imported.keypair).toMatchObject({ fingerprint, type: "ssh" });
  await nova(204, "DELETE", `os-keypairs/${name}`, undefined, "2.2");
});

test("a create is checked before anything is built", async () => {
  const bare = await neutron.make("networks", { name: uniqueName() });
  const disk = (fields) => ({ block_device_mapping_v2: [{ destination_type: "volume", boot_index: 0, ...fields }] });
  for (const [status, fields] of [
    [400, { networks: undefined }],
    [400, { networks: [{ uuid: bare.id }] }],
    [400, { networks: [{ port: NO_SUCH_ID }] }],
    [400, { flavorRef: "absent" }],
    [400, { imageRef: "" }],
    [400, { key_name: "absent" }],
    [400, { availability_zone: "absent" }],
    [400, { security_groups: [{ name: "absent" }] }],
    [400, { personality: [] }],
    [403, { hypervisor_hostname: "any" }],
    [400, { imageRef: "", ...disk({ source_type: "image", uuid: imageRef }) }],
    [400, { imageRef: "", ...disk({ source_type: "volume", uuid: NO_SUCH_ID }) }],
    [400, disk({ source_type: "blank", volume_size: 1, boot_index: 2 })],
    [400, disk({ source_type: "blank", volume_size: 1, boot_index: -1, destination_type: "local" })],
  ]) {
    const server = { name: uniqueName(), flavorRef: "1", imageRef, networks: "none", ...fields };
    await nova(status, "POST", "servers", { server }, "2.74");
  }
});

test("a server owns the ports that Nova made, and passes through its statuses", { timeout: 300_000 }, async () => {
  const name = uniqueName();
  const network = await neutron.make("networks", { name });
  await neutron.make("subnets", { network_id: network.id, ip_version: 4, cidr: "10.9.0.0/24" });
  const group = await neutron.make("security-groups", { name });
  const port = await neutron.make("ports", { network_id: network.id, security_groups: [] });
  const networks = [{ uuid: network.id, fixed_ip: "10.9.0.200" }, { port: port.id }];
  const path = await boot({ name, networks, security_groups: [{ name: group.id }], tags: ["t"], user_data: "aGk=" });
  const act = (status, action, body = null) => nova(status, "POST", `${path}/action`, { [action]: body });

  const server = await show(path);
  expect(server).toMatchObject({
    tags: ["t"],
    flavor: { id: "1" },
    image: { id: imageRef },
    security_groups: [{ name }],
  });
  expect(server.addresses[name].map(({ addr }) => addr)).toContain("10.9.0.200");
  expect(server).not.toHaveProperty("OS-EXT-SRV-ATTR:user_data");
  expect((await admin(200, "GET", path, undefined, "2.3")).server["OS-EXT-SRV-ATTR:user_data"]).toBe("aGk=");
  expect((await show(path, "2.47")).flavor).toMatchObject({ original_name: "m1.tiny" });
  const listed = await nova(200, "GET", `servers?limit=1&name=${name.slice(2).toUpperCase()}$`);
  expect(listed).toMatchObject({ servers: [{ name }], servers_links: [{ rel: "next" }] });
  await nova(400, "GET", "servers?name=(");
  expect(await neutron.show(`ports/${port.id}`)).toMatchObject({ device_id: server.id, dns_name: name });

  await nova(409, "POST", `${path}/os-interface`, { interfaceAttachment: { port_id: port.id } });
  await nova(500, "POST", `${path}/os-interface`, { interfaceAttachment: { net_id: NO_SUCH_ID } });
  await nova(404, "POST", `${path}/os-interface`, { interfaceAttachment: { port_id: NO_SUCH_ID } });
  const added = await nova(200, "POST", `${path}/os-interface`, { interfaceAttachment: { net_id: network.id } });
  const { port_id } = added.interfaceAttachment;
  await nova(202, "DELETE", `${path}/os-interface/${port_id}`);
  await expect.poll(() => neutron.http.find(`ports/${port_id}`), WAIT).toBeUndefined();
  await act(202, "removeSecurityGroup", { name });
  await act(404, "removeSecurityGroup", { name });
  await act(202, "addSecurityGroup", { name });
  await act(400, "addSecurityGroup", { name });
  expect((await nova(200, "GET", `${path}/os-security-groups`)).security_groups).toHaveLength(2);
  await nova(200, "POST", `${path}/metadata`, { metadata: { a: "1" } });
  await nova(404, "DELETE", `${path}/metadata/b`);
  await nova(201, "PUT", `${path}/tags/u`, undefined, "2.26");

  await act(409, "os-start");
  await act(400, "resize", { flavorRef: "1" });
  for (const [status, action, end, body] of [
    [202, "pause", "PAUSED"],
    [202, "reboot", "ACTIVE", { type: "HARD" }],
    [202, "suspend", "SUSPENDED"],
    [202, "resume", "ACTIVE"],
    [200, "rescue", "RESCUE"],
    [202, "unrescue", "ACTIVE"],
    [202, "rebuild", "ACTIVE", { imageRef }],
    [202, "changePassword", "ACTIVE", { adminPass: "new" }],
    [202, "resize", "VERIFY_RESIZE", { flavorRef: "3" }],
    [202, "revertResize", "ACTIVE"],
    [202, "os-stop", "SHUTOFF"],
    [202, "resize", "VERIFY_RESIZE", { flavorRef: "2" }],
    [204, "confirmResize", "SHUTOFF"],
    [202, "shelve", "SHELVED_OFFLOADED"],
  ]) {
    await act(status, action, body);
    await reaches(path, end);
  }
  expect((await show(path)).flavor.id).toBe("2");
  await nova(409, "POST", `${path}/metadata`, { metadata: { a: "2" } });
  await act(202, "unshelve");
  await reaches(path, "ACTIVE");

  await remove(path);
  expect(await neutron.list(`ports?network_id=${network.id}`)).toMatchObject([
    { id: port.id, device_id: "", dns_name: "" },
  ]);
});

test("volumes follow their flag, and anti-affinity runs out of hosts", { timeout: 300_000 }, async () => {
  const server_group = { name: uniqueName(), policy: "anti-affinity" };
  await nova(400, "POST", "os-server-groups", { server_group });
  const group = (await nova(200, "POST", "os-server-groups", { server_group }, "2.64")).server_group.id;
  onTestFinished(() => cloud.http("compute").delete(`os-server-groups/${group}`));
  const volumeId = (await cinder.post("volumes", { volume: { name: uniqueName(), size: 1 } })).volume.id;
  onTestFinished(() => cinder.delete(`volumes/${volumeId}`));
  const root = { source_type: "image", uuid: imageRef, destination_type: "volume", volume_size: 1, boot_index: 0 };
  const path = await boot({ imageRef: "", networks: "none", block_device_mapping_v2: [root] }, "ACTIVE", { group });
  expect(await show(path, "2.71")).toMatchObject({ image: "", server_groups: [group] });
  const second = await boot({ networks: "none" }, "ERROR", { group });
  expect((await show(second)).fault.message).toContain("No valid host");
  await nova(409, "POST", `${second}/action`, { "os-stop": null });

  const attachments = `${path}/os-volume_attachments`;
  const rootId = (await nova(200, "GET", attachments)).volumeAttachments[0].volumeId;
  await nova(400, "DELETE", `${attachments}/${rootId}`);
  const flagged = { volumeAttachment: { volumeId: rootId, delete_on_termination: true } };
  await nova(202, "PUT", `${attachments}/${rootId}`, flagged, "2.85");
  const attached = await nova(200, "POST", attachments, { volumeAttachment: { volumeId } }, "2.79");
  expect(attached.volumeAttachment).toMatchObject({ id: volumeId, tag: null, delete_on_termination: false });
  expect(attached.volumeAttachment.device).toMatch(/^\/dev\/.db$/);
  await nova(400, "POST", attachments, { volumeAttachment: { volumeId } });
  await expect.poll(() => volumeStatus(volumeId), WAIT).toBe("in-use");
  await nova(202, "DELETE", `${attachments}/${volumeId}`);
  await expect.poll(() => cloud.http("compute").find(`${attachments}/${volumeId}`), WAIT).toBeUndefined();
  await nova(200, "POST", attachments, { volumeAttachment: { volumeId } });
  await expect.poll(() => volumeStatus(volumeId), WAIT).toBe("in-use");

  await remove(path);
  await expect.poll(() => Promise.all([rootId, volumeId].map(volumeStatus)), WAIT).toEqual([undefined, "available"]);
});

test("a forced host overrides the zone, and an unknown one fails the build", {
  skip: cloud.kind === "named" || cloud.isOld,
}, async () => {
  const compute = cloud.http("compute", "admin");
  const server = (availability_zone) => ({
    name: uniqueName(),
    flavorRef: "1",
    imageRef,
    networks: "none",
    availability_zone,
  });
  const build = async (zone) => {
    const path = `servers/${(await admin(202, "POST", "servers", { server: server(zone) }, "2.67")).server.id}`;
    onTestFinished(() => deleteAndWait(compute, path), WAIT.timeout);
    await expect.poll(async () => (await compute.get(path)).server.status, WAIT).not.toBe("BUILD");
    return (await compute.get(path)).server;
  };
  const { availabilityZoneInfo } = await compute.get("os-availability-zone/detail");
  const [host] = Object.keys(availabilityZoneInfo.find(({ zoneName }) => zoneName === "nova").hosts);
  expect(await build(`nowhere:${host}`)).toMatchObject({
    status: "ACTIVE",
    "OS-EXT-SRV-ATTR:host": host,
    "OS-EXT-AZ:availability_zone": "nova",
  });
  expect((await build("nova:none-such")).fault.message).toMatch(/^No valid host was found/);
  await nova(400, "POST", "servers", { server: server("nowhere") }, "2.67");
  await nova(403, "POST", "servers", { server: server(`nova:${host}`) }, "2.67");
  await admin(400, "POST", "servers", { server: server("a:b:c:d") }, "2.67");
});
