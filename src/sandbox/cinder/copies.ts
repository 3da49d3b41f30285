// What snapshots and backups share. Both are copies of a volume.
import type { Caller } from "../core/service.ts";
import { badRequest, invalidVolume } from "./errors.ts";
import { type CopyRow, type Labels, newOwned } from "./rows.ts";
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

export function deleteCopy(db: CinderState, label: "Snapshot" | "Backup", { id, status }: CopyRow): void {
  if (!["available", "error"].includes(status)) {
    throw badRequest(`Invalid ${label.toLowerCase()}: ${label} status must be available or error.`);
  }
  const table = label === "Snapshot" ? db.snapshots : db.backups;
  table.update(id, { status: "deleting" });
  db.store.later(() => table.delete(id));
}
