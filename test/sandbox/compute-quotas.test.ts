import { expect, onTestFinished, test } from "vitest";
import { cirrosId } from "../scenarios/volume/support.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { deleteAndWait } from "../support/objects/volume.ts";
import { quotaProject, refusal } from "./quota-project.ts";

const cloud = await testCloud();
const project = await quotaProject(cloud);
// The wording is that of the newest release, and another operator's limits are not ours to set.
const options = { timeout: 240_000, skip: cloud.kind === "named" || cloud.isOld };
const [nova, neutron] = [project.http("compute"), project.http("network")];
const imageRef = await cirrosId(cloud.http("image"));
const WAIT = { timeout: 120_000, interval: cloud.sandbox ? 20 : 400 };
const NEWER = { "openstack-api-version": "compute 2.57" };

const post = async (path, body) => refusal(await nova.request("POST", path, body, NEWER));
const request = (fields = {}, hints = {}) => ({
  server: { name: uniqueName(), flavorRef: "1", imageRef, networks: "none", ...fields },
  "os:scheduler_hints": hints,
});

async function boot(body, status) {
  const path = `servers/${(await nova.post("servers", body, NEWER)).server.id}`;
  onTestFinished(() => deleteAndWait(nova, path), WAIT.timeout);
  await expect.poll(async () => (await nova.get(path)).server.status, WAIT).toBe(status);
  return path;
}

test("only an admin sets Nova's limits, and a member reads those of its own project", options, async () => {
  const path = `os-quota-sets/${project.id}`;
  expect((await nova.request("PUT", path, { quota_set: { cores: 9 } })).status).toBe(403);
  expect((await nova.request("DELETE", path)).status).toBe(403);
  expect((await nova.request("GET", `os-quota-sets/${await cloud.projectId("admin")}`)).status).toBe(403);
  expect((await project.limit("compute", { cores: -2 })).status).toBe(400);
  expect((await project.limit("compute", { cores: "3" })).body.quota_set).toMatchObject({ cores: 3, fixed_ips: -1 });
  expect((await nova.get(path, NEWER)).quota_set).not.toHaveProperty("fixed_ips");
  expect((await nova.get(`${path}/defaults`)).quota_set.cores).toBe(-1);
  await cloud.http("compute", "admin").delete(path);
  expect((await nova.get(path)).quota_set.cores).toBe(-1);
});

test("Nova refuses what does not fit", options, async () => {
  const { network } = await neutron.post("networks", { network: { name: uniqueName() } });
  onTestFinished(() => neutron.delete(`networks/${network.id}`));
  const subnet = { network_id: network.id, cidr: "10.7.0.0/24", ip_version: 4, enable_dhcp: false };
  await neutron.post("subnets", { subnet });
  const server_group = { name: uniqueName(), policies: ["soft-affinity"] };
  const group = (await nova.post("os-server-groups", { server_group }, NEWER)).server_group.id;
  onTestFinished(() => nova.delete(`os-server-groups/${group}`));
  const server = await boot(request({}, { group }), "ACTIVE");

  await project.limit("compute", { key_pairs: 0, server_groups: 1, server_group_members: 1, metadata_items: 1 });
  // OVN has put a port of its own on the network, and only force sets a limit below the use.
  await project.limit("network", { port: 0, force: true });
  const metadata = { a: "1", b: "2" };
  expect
    .soft([
      await post("os-keypairs", { keypair: { name: uniqueName() } }),
      await post("os-server-groups", { server_group }),
      await post("servers", request({}, { group })),
      await post("servers", request({ metadata })),
      await post(`${server}/metadata`, { metadata }),
      await post("servers", request({ networks: [{ uuid: network.id }] })),
      await post(`${server}/os-interface`, { interfaceAttachment: { net_id: network.id } }),
    ])
    .toEqual([
      "403 Quota exceeded, too many key pairs.",
      "403 Quota exceeded, too many server groups.",
      "403 Quota exceeded, too many servers in group",
      "403 Maximum number of metadata items exceeds 1",
      "403 Maximum number of metadata items exceeds 1",
      cloud.hasOvn ? "403 The number of defined ports: 1 is over the limit: 0" : "403 Maximum number of ports exceeded",
      "403 Maximum number of ports exceeded",
    ]);

  await project.limit("compute", { instances: 1, cores: 1, ram: 1024 });
  expect
    .soft([
      await post("servers", request()),
      await post(`${server}/action`, { resize: { flavorRef: "2" } }),
      refusal(await project.limit("compute", { cores: 0 })),
    ])
    .toEqual([
      "403 Quota exceeded for cores, instances: Requested 1, 1, but already used 1, 1 of 1, 1 cores, instances",
      "403 Quota exceeded for ram: Requested 1536, but already used 512 of 1024 ram",
      "400 Quota limit 0 for cores must be greater than or equal to already used and reserved 1.",
    ]);
  expect((await project.limit("compute", { cores: 0, force: true })).status).toBe(200);
  expect((await nova.get(`os-quota-sets/${project.id}/detail`)).quota_set).toMatchObject({
    cores: { limit: 0, in_use: 1, reserved: 0 },
    server_groups: { in_use: 1 },
    server_group_members: { in_use: 0 },
  });
  expect((await nova.get("limits")).limits.absolute).toMatchObject({ maxTotalRAMSize: 1024, totalRAMUsed: 512 });
});

test("a boot volume that does not fit fails the build, and not the request", options, async () => {
  await project.limit("volume", { volumes: 0 });
  const root = { source_type: "image", destination_type: "volume", uuid: imageRef, volume_size: 1, boot_index: 0 };
  const path = await boot(request({ imageRef: "", block_device_mapping_v2: [root] }), "ERROR");
  const { id, fault } = (await nova.get(path)).server;
  expect(fault.message).toContain(
    `Build of instance ${id} aborted: VolumeLimitExceeded: Maximum number of volumes allowed (0) exceeded for quota 'volumes'.`,
  );
});
