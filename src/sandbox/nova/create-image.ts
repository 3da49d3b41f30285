import { randomUUID } from "node:crypto";
import { newCopy, startSnapshot } from "../cinder/copies.ts";
import { requireSnapshotQuota } from "../cinder/usage.ts";
import { notModelled } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { Answer } from "../core/router.ts";
import { blankImage } from "../glance/state.ts";
import { type Call, unwrap } from "./call.ts";
import * as check from "./checks.ts";
import { bootsFromVolume, ROOT_DEVICE } from "./disks.ts";
import { restated } from "./errors.ts";
import { recordEvent } from "./events.ts";
import { begin, serverReadyTo } from "./lifecycle.ts";
import { GUEST } from "./server-attributes.ts";

const request = check.shape({ name: check.name }, { metadata: GUEST.metadata });

/** Snapshots each of the server's volumes, and gives the image's properties that name the snapshots. */
function snapshotVolumes({ db, caller, id }: Call, imageName: string): Json {
  const mapping = db.disks.by("server_id", id).map(({ volume_id, device }) => {
    const copy = newCopy(db.volumes, caller, { volume_id, name: `snapshot for ${imageName}`, force: true });
    restated(403, () => requireSnapshotQuota(db.volumes, copy), "Quota exceeded for resources: snapshots");
    startSnapshot(db.volumes, copy);
    const place = { device_name: device, boot_index: device === ROOT_DEVICE ? 0 : null };
    return {
      source_type: "snapshot",
      destination_type: "volume",
      snapshot_id: copy.id,
      volume_size: copy.size,
      ...place,
    };
  });
  return { block_device_mapping: JSON.stringify(mapping), bdm_v2: "True", root_device_name: ROOT_DEVICE };
}

export function createImage(call: Call): Answer {
  if (call.version < 45) throw notModelled("createImage before 2.45");
  const { db, caller } = call;
  const { name, metadata } = unwrap(call, "createImage", request);
  const server = serverReadyTo(call, "createImage", "active stopped paused suspended");
  const image = { ...metadata, ...blankImage(randomUUID(), caller.projectId), name, visibility: "private" };
  const saved = { status: "active", disk_format: "qcow2", container_format: "bare" };
  if (bootsFromVolume(db, server)) {
    db.images.images.insert({ ...image, ...saved, size: 0, ...snapshotVolumes(call, name) });
  } else {
    db.images.images.insert({ ...image, image_type: "snapshot", instance_uuid: server.id });
    begin(db, server.id, { task_state: "image_snapshot" }, () => {
      db.images.change(image.id, { ...saved, size: 1 });
      return {};
    });
  }
  recordEvent(call, "createImage");
  return [202, { image_id: image.id }];
}
