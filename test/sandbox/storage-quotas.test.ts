import { expect, onTestFinished, test } from "vitest";
import { make } from "../scenarios/volume/support.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { deleteAndWait } from "../support/objects/volume.ts";
import { MANILA_VERSION, quotaProject, refusal } from "./quota-project.ts";

const cloud = await testCloud();
const project = await quotaProject(cloud);
// The wording is that of the newest release, and another operator's limits are not ours to set.
const options = { timeout: 240_000, skip: cloud.kind === "named" || cloud.isOld };

async function made(http, kind, body) {
  const id = await make(http, kind, body);
  onTestFinished(() => deleteAndWait(http, `${kind}s/${id}`), 60_000);
  return id;
}

test("Cinder refuses what does not fit, also by volume type", options, async () => {
  const [cinder, admin] = [project.http("volume"), cloud.http("volume", "admin")];
  const path = `os-quota-sets/${project.id}`;
  const type = (await admin.post("types", { volume_type: { name: uniqueName() } })).volume_type;
  onTestFinished(() => admin.delete(`types/${type.id}`));
  const volume_id = await made(cinder, "volume", { size: 1 });
  await made(cinder, "snapshot", { volume_id });
  const under = async (limits, target, body) => {
    await project.limit("volume", limits);
    const reply = await cinder.request("POST", target, body);
    await admin.delete(path);
    return refusal(reply);
  };
  const action = `volumes/${volume_id}/action`;
  const tooLarge = "413 VolumeSizeExceedsAvailableQuota: Requested volume or snapshot exceeds allowed";
  expect
    .soft([
      await under({ volumes: 1 }, "volumes", { volume: { size: 1 } }),
      await under({ volumes: 1, gigabytes: 3 }, "volumes", { volume: { size: 2 } }),
      await under({ per_volume_gigabytes: 1 }, "volumes", { volume: { size: 2 } }),
      await under({ snapshots___DEFAULT__: 1 }, "snapshots", { snapshot: { volume_id } }),
      await under({ backups: 0 }, "backups", { backup: { volume_id } }),
      await under({ backup_gigabytes: 0 }, "backups", { backup: { volume_id } }),
      await under({ gigabytes___DEFAULT__: 2 }, action, { "os-extend": { new_size: 2 } }),
      await under({ [`gigabytes_${type.name}`]: 1 }, action, { "os-retype": { new_type: type.name } }),
    ])
    .toEqual([
      "413 VolumeLimitExceeded: Maximum number of volumes allowed (1) exceeded for quota 'volumes'.",
      `${tooLarge} gigabytes quota. Requested 2G, quota is 3G and 2G has been consumed.`,
      "413 VolumeSizeExceedsLimit: Requested volume size 2G is larger than maximum allowed limit 1G.",
      "413 SnapshotLimitExceeded: Maximum number of snapshots allowed (1) exceeded",
      "413 BackupLimitExceeded: Maximum number of backups allowed (0) exceeded",
      "413 VolumeBackupSizeExceedsAvailableQuota: Requested backup exceeds allowed Backup gigabytes quota. Requested 1G, quota is 0G and 0G has been consumed.",
      `${tooLarge} gigabytes quota. Requested 1G, quota is -1G and 2G has been consumed.`,
      `${tooLarge} gigabytes_${type.name} quota. Requested 1G, quota is 1G and 0G has been consumed.`,
    ]);
  expect((await cinder.request("PUT", path, { quota_set: { volumes: 9 } })).status).toBe(403);
  expect((await project.limit("volume", { volumes_none: 1 })).status).toBe(400);
  // Only a limit that replaces another is compared with the usage.
  expect((await project.limit("volume", { gigabytes: 0 })).status).toBe(200);
  expect((await project.limit("volume", { gigabytes: 1 })).status).toBe(400);
  await project.limit("volume", { gigabytes: 2 });
  expect((await cinder.get(`${path}?usage=true`)).quota_set).toMatchObject({
    gigabytes: { limit: 2, in_use: 2, reserved: 0 },
    volumes___DEFAULT__: { limit: -1, in_use: 1 },
  });
  expect((await cinder.get("limits")).limits.absolute).toMatchObject({ totalVolumesUsed: 1, totalSnapshotsUsed: 1 });
});

test("Manila refuses what does not fit", options, async () => {
  const manila = project.http("share");
  const path = `quota-sets/${project.id}`;
  const share = { share_proto: "NFS", share_type: "serverless", size: 1 };
  const share_id = await made(manila, "share", share);
  expect((await manila.request("PUT", path, { quota_set: { shares: 9 } }, MANILA_VERSION)).status).toBe(403);
  expect(refusal(await project.limit("share", { shares: 0 }))).toBe("400 Quota limit must be greater than 1.");
  await project.limit("share", { shares: 0, force: true });
  const { quota_set } = await manila.get(`${path}/detail`, MANILA_VERSION);
  expect(quota_set.shares).toEqual({ limit: 0, in_use: 1, reserved: 0 });

  const under = async (limits, target, body) => {
    await project.limit("share", limits);
    const reply = await manila.request("POST", target, body, MANILA_VERSION);
    await cloud.http("share", "admin").delete(path, MANILA_VERSION);
    return refusal(reply);
  };
  const scopes = "project/user or share type";
  expect
    .soft([
      await under({ shares: 1 }, "shares", { share }),
      await under({ gigabytes: 1 }, "shares", { share }),
      await under({ per_share_gigabytes: 1 }, "shares", { share: { ...share, size: 2 } }),
      await under({ gigabytes: 1 }, `shares/${share_id}/action`, { extend: { new_size: 2 } }),
      await under({ snapshots: 0 }, "snapshots", { snapshot: { share_id } }),
      await under({ snapshot_gigabytes: 0 }, "snapshots", { snapshot: { share_id } }),
      await under({ share_networks: 0 }, "share-networks", { share_network: { name: uniqueName() } }),
    ])
    .toEqual([
      `413 ShareLimitExceeded: Maximum number of shares allowed (1) either per ${scopes} quota is exceeded.`,
      `413 ShareSizeExceedsAvailableQuota: Requested share exceeds allowed ${scopes} gigabytes quota.`,
      "413 ShareSizeExceedsLimit: Requested share size 2 is larger than maximum allowed limit 1.",
      `403 Requested share exceeds allowed ${scopes} gigabytes quota.`,
      `413 SnapshotLimitExceeded: Maximum number of snapshots allowed (0) either per ${scopes} quota is exceeded.`,
      `413 SnapshotSizeExceedsAvailableQuota: Requested snapshot exceeds allowed ${scopes} gigabytes quota.`,
      "413 ShareNetworksLimitExceeded: Maximum number of share-networks allowed (0) exceeded.",
    ]);
});
