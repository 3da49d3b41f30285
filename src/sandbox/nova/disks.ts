// The volumes in a server's block device mapping.
import { randomUUID } from "node:crypto";
import type { Call } from "./call.ts";
import { refusal, restated } from "./errors.ts";
import type { Disk, NovaState, Server } from "./state.ts";

export const ROOT_DEVICE = "/dev/vda";

function letters(index: number): string {
  return (index >= 26 ? letters(Math.floor(index / 26) - 1) : "") + String.fromCharCode(97 + (index % 26));
}

/** Returns the first free device name. Like libvirt, it ignores the requested one. */
export function freeDevice(taken: string[]): string {
  const names = Array.from({ length: taken.length + 1 }, (_, index) => `/dev/vd${letters(index + 1)}`);
  return String(names.find((name) => !taken.includes(name)));
}

export function bootsFromVolume(db: NovaState, { id }: Server): boolean {
  return db.disks.by("server_id", id).some(({ device }) => device === ROOT_DEVICE);
}

export function reserveVolume({ db, caller, version }: Call, id: string, statusIfMissing: number): void {
  const volume = db.volumes.find(id, caller);
  if (!volume) throw refusal(statusIfMissing, `Volume ${id} could not be found.`);
  if (volume.multiattach && version < 60) {
    throw refusal(400, "Multiattach volumes are only supported starting with compute API version 2.60.");
  }
  restated(400, () => db.volumes.reserve(id));
}

export function addDisk(db: NovaState, values: Omit<Disk, "id" | "attachment_id">): Disk {
  return db.disks.insert({ ...values, id: randomUUID(), attachment_id: randomUUID() });
}

/** Completes an attachment, unless it was given up meanwhile. */
export function connect(db: NovaState, { id, volume_id, server_id, device }: Disk): void {
  const status = db.volumes.volumes.get(volume_id)?.status;
  if (!db.disks.get(id) || !["reserved", "in-use", "detaching"].includes(String(status))) return;
  db.disks.update(id, { attachment_id: db.volumes.attach(volume_id, server_id, device) });
}

export function disconnect(db: NovaState, { id, volume_id, server_id }: Disk): void {
  if (!db.disks.get(id)) return;
  db.volumes.detach(volume_id, server_id);
  db.disks.delete(id);
}

export function releaseDisks(db: NovaState, serverId: string): void {
  for (const disk of db.disks.by("server_id", serverId)) {
    disconnect(db, disk);
    if (disk.delete_on_termination) db.volumes.delete(disk.volume_id);
  }
}
