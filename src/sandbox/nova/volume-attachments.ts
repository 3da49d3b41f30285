import { notModelled } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { type Call, from, type Routes, requireAdmin, unwrap } from "./call.ts";
import * as check from "./checks.ts";
import { addDisk, connect, disconnect, freeDevice, ROOT_DEVICE, reserveVolume } from "./disks.ts";
import { refusal, restated } from "./errors.ts";
import { findServer, serverReadyTo } from "./lifecycle.ts";
import type { Disk } from "./state.ts";

const STATES = "active paused stopped resized shelved shelved_offloaded";

const creation = check.shape(
  { volumeId: check.uuid },
  {
    device: check.nullable(check.device),
    tag: check.since(49, check.tag),
    delete_on_termination: check.since(79, check.bool),
  },
);
const update = check.shape(
  { volumeId: check.uuid },
  {
    id: check.since(85, check.uuid),
    serverId: check.since(85, check.uuid),
    device: check.since(85, check.nullable(check.device)),
    tag: check.since(85, check.tag),
    delete_on_termination: check.since(85, check.bool),
  },
);

function brief(call: Call, { volume_id, server_id, device, tag, delete_on_termination }: Disk): Json {
  return {
    ...{ id: volume_id, volumeId: volume_id, serverId: server_id, device },
    ...from(call, 70, { tag }),
    ...from(call, 79, { delete_on_termination }),
  };
}

function view(call: Call, disk: Disk): Json {
  const { id, ...rest } = brief(call, disk);
  return { ...rest, ...(call.version >= 89 ? { attachment_id: disk.attachment_id, bdm_uuid: disk.id } : { id }) };
}

function disksOf(call: Call): Disk[] {
  return call.db.disks.by("server_id", findServer(call).id);
}

function findDisk(call: Call): Disk {
  const disk = disksOf(call).find(({ volume_id }) => volume_id === call.item);
  if (!disk) throw refusal(404, `Instance ${call.id} is not attached to volume ${call.item}`);
  return disk;
}

function states({ version }: Call): string {
  return version >= 20 ? STATES : STATES.replace(/ shelved.*/, "");
}

export const volumeAttachments: Routes = {
  "GET /servers/:id/os-volume_attachments": (call) => ({
    volumeAttachments: disksOf(call).map((disk) => view(call, disk)),
  }),
  "GET /servers/:id/os-volume_attachments/:item": (call) => ({ volumeAttachment: view(call, findDisk(call)) }),
  "POST /servers/:id/os-volume_attachments"(call) {
    const {
      volumeId,
      device: asked,
      tag = null,
      delete_on_termination = false,
    } = unwrap(call, "volumeAttachment", creation);
    const server = serverReadyTo(call, "attach_volume", states(call));
    const held = disksOf(call);
    if (held.some(({ volume_id }) => volume_id === volumeId)) {
      throw refusal(400, `Invalid volume: volume ${volumeId} is already attached to instance ${server.id}`);
    }
    const taken = [ROOT_DEVICE, ...server.local_devices, ...held.map(({ device }) => device)];
    if (asked && taken.includes(asked)) throw refusal(409, `The supplied device path (${asked}) is in use.`);
    reserveVolume(call, volumeId, 404);
    const device = freeDevice(taken.slice(1));
    const disk = addDisk(call.db, { server_id: server.id, volume_id: volumeId, device, tag, delete_on_termination });
    call.db.store.later(() => connect(call.db, disk));
    return { volumeAttachment: brief(call, disk) };
  },
  "PUT /servers/:id/os-volume_attachments/:item"(call) {
    const { delete_on_termination, ...given } = unwrap(call, "volumeAttachment", update);
    if (call.version < 85 || given.volumeId !== call.item) {
      requireAdmin(call, "os-volumes-attachments:swap");
      throw notModelled("Swapping a volume");
    }
    const disk = findDisk(call);
    const shown = brief(call, disk);
    const changed = Object.entries(given).find(([key, value]) => shown[key] !== value);
    if (changed) throw refusal(400, `The ${changed[0]} property is not supported`);
    if (delete_on_termination !== undefined) call.db.disks.update(disk.id, { delete_on_termination });
    return 202;
  },
  "DELETE /servers/:id/os-volume_attachments/:item"(call) {
    const disk = findDisk(call);
    if (disk.device === ROOT_DEVICE) throw refusal(400, "Cannot detach a root device volume");
    serverReadyTo(call, "detach_volume", states(call));
    restated(400, () => call.db.volumes.beginDetach(disk.volume_id));
    call.db.store.later(() => disconnect(call.db, disk));
    return 202;
  },
};
