// What a project uses of Cinder's quotas, and the refusals when a request does not fit.

import type { ApiError } from "../core/errors.ts";
import type { Quotas } from "../core/quotas.ts";
import type { Table } from "../core/table.ts";
import { type Amounts, consumed, type Overrun, ofProject, overruns, sum, type Usage } from "../core/usage.ts";
import { overLimit } from "./errors.ts";
import type { Content, CopyRow, SnapshotRow, TypeRow, VolumeRow } from "./rows.ts";

/** The part of Cinder's state that quotas need. */
interface Tables {
  quotas: Quotas;
  volumes: Table<VolumeRow, "server_id">;
  snapshots: Table<SnapshotRow, "volume_id">;
  backups: Table<CopyRow>;
  types: Table<TypeRow, "name">;
}

function perType(amounts: Amounts, type: TypeRow | undefined): Amounts {
  if (!type) return {};
  return Object.fromEntries(Object.entries(amounts).map(([key, amount]) => [`${key}_${type.name}`, amount]));
}

/** An amount counts against the project's limit, and against that of the volume type. */
function withType(db: Tables, { volume_type_id }: Content, amounts: Amounts): Amounts {
  return { ...amounts, ...perType(amounts, db.types.get(volume_type_id)) };
}

const volumeUse = (db: Tables, row: Content): Amounts => withType(db, row, { volumes: 1, gigabytes: row.size });
const snapshotUse = (db: Tables, row: Content): Amounts => withType(db, row, { snapshots: 1, gigabytes: row.size });
const backupUse = ({ size }: Content): Amounts => ({ backups: 1, backup_gigabytes: size });

export function usageOf(db: Tables, project: string): Usage {
  const volumes = ofProject(db.volumes, project);
  const changing = volumes.filter(({ status }) => status === "extending" || status === "retyping");
  return {
    inUse: sum([
      ...volumes.map((row) => volumeUse(db, row)),
      ...ofProject(db.snapshots, project).map((row) => snapshotUse(db, row)),
      ...ofProject(db.backups, project).map(backupUse),
    ]),
    reserved: sum(changing.map(({ reserved }) => reserved ?? {})),
  };
}

function firstOverrun(db: Tables, project: string, wanted: Amounts): Overrun | undefined {
  return overruns(db.quotas, project, wanted, () => usageOf(db, project))[0];
}

function sizeRefusal({ key, requested, used, limit }: Overrun): ApiError {
  const figures = `quota. Requested ${requested}G, quota is ${limit}G and ${used}G has been consumed.`;
  return key === "backup_gigabytes"
    ? overLimit("VolumeBackupSizeExceedsAvailableQuota", `Requested backup exceeds allowed Backup gigabytes ${figures}`)
    : overLimit("VolumeSizeExceedsAvailableQuota", `Requested volume or snapshot exceeds allowed ${key} ${figures}`);
}

function requireRoom(db: Tables, project: string, wanted: Amounts, quotedSize?: number): void {
  const over = firstOverrun(db, project, wanted);
  if (!over) return;
  const { key, limit } = over;
  if (/^(backup_)?gigabytes/.test(key)) throw sizeRefusal({ ...over, requested: quotedSize ?? over.requested });
  const tooMany = (objects: string): string => `Maximum number of ${objects} allowed (${limit}) exceeded`;
  if (key === "backups") throw overLimit("BackupLimitExceeded", tooMany("backups"));
  if (key.startsWith("snapshots")) throw overLimit("SnapshotLimitExceeded", tooMany("snapshots"));
  throw overLimit("VolumeLimitExceeded", `${tooMany("volumes")} for quota '${key}'.`);
}

function requireAllowedSize({ quotas }: Tables, project: string, size: number): void {
  if (!quotas.isExceeded(project, "per_volume_gigabytes", size)) return;
  const limit = quotas.limit(project, "per_volume_gigabytes");
  throw overLimit(
    "VolumeSizeExceedsLimit",
    `Requested volume size ${size}G is larger than maximum allowed limit ${limit}G.`,
  );
}

export function requireVolumeQuota(db: Tables, volume: VolumeRow): void {
  requireAllowedSize(db, volume.project_id, volume.size);
  requireRoom(db, volume.project_id, volumeUse(db, volume));
}

export function requireSnapshotQuota(db: Tables, snapshot: CopyRow): void {
  requireRoom(db, snapshot.project_id, snapshotUse(db, snapshot));
}

export function requireBackupQuota(db: Tables, backup: CopyRow): void {
  requireRoom(db, backup.project_id, backupUse(backup));
}

export function reserveExtension(db: Tables, volume: VolumeRow, size: number): void {
  const { id, project_id } = volume;
  requireAllowedSize(db, project_id, size);
  const reserved = withType(db, volume, { gigabytes: size - volume.size });
  const over = firstOverrun(db, project_id, reserved);
  if (over) {
    // Cinder quotes the project's figures even when it is the type's limit that is exceeded.
    const key = "gigabytes";
    const used = consumed(usageOf(db, project_id), key);
    throw sizeRefusal({ ...over, key, used, limit: db.quotas.limit(project_id, key) });
  }
  db.volumes.update(id, { reserved });
}

/** The volume's snapshots move to the new type with it. */
export function reserveRetype(db: Tables, { id, project_id, size }: VolumeRow, type: TypeRow): void {
  const snapshots = db.snapshots.by("volume_id", id).map((row) => ({ snapshots: 1, gigabytes: row.size }));
  const reserved = perType(sum([{ volumes: 1, gigabytes: size }, ...snapshots]), type);
  requireRoom(db, project_id, reserved, size);
  db.volumes.update(id, { reserved });
}
