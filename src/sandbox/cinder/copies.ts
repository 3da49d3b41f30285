// What snapshots and backups share. Both are copies of a volume.
import type { Caller } from "../core/service.ts";
import { badRequest, invalidVolume } from "./errors.ts";
import { type CopyRow, type Labels, newOwned, type SnapshotRow, timestamp } from "./rows.ts";
import { type CinderState, required } from "./state.ts";

export const COPY_FILTERS = ["name", "status", "volume_id"];
export const NOT_SHOWN = ["project_id", "user_id", "volume_type_id", "volume_image_metadata"];

/** `force` allows a copy of an attached volume. */
export function newCopy(
  db: CinderState,
  caller: Caller,
  request: Labels & { volume_id: string; force?: boolean | null },
): CopyRow {
  const { volume_id, force } = request;
  const { status, size, volume_type_id, volume_image_metadata } = required("Volume", db.volumes, volume_id, caller);
  if (status !== "available" && !(force && status === "in-use")) {
    throw invalidVolume(`Volume ${volume_id} status must be available, but current status is: ${status}.`);
  }
  return { ...newOwned(caller, request), volume_id, size, volume_type_id, volume_image_metadata };
}

/** Stores a new snapshot, which later becomes available unless its status was set from elsewhere meanwhile. */
export function startSnapshot(db: CinderState, copy: CopyRow): SnapshotRow {
  db.store.later(() => {
    if (db.snapshots.get(copy.id)?.status !== "creating") return;
    db.snapshots.update(copy.id, { status: "available", updated_at: timestamp() });
  });
  return db.snapshots.insert({ ...copy, updated_at: null });
}

export function deleteCopy(db: CinderState, label: "Snapshot" | "Backup", { id, status }: CopyRow): void {
  if (!["available", "error"].includes(status)) {
    throw badRequest(`Invalid ${label.toLowerCase()}: ${label} status must be available or error.`);
  }
  const table = label === "Snapshot" ? db.snapshots : db.backups;
  table.update(id, { status: "deleting" });
  db.store.later(() => table.delete(id));
}
