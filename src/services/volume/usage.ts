// Cinder's quotas, and what volumes and their copies take from them.
import type { Cloud } from "../../cloud/cloud.ts";
import { unlessFailed } from "../../cloud/errors.ts";
import { type Row, unwrap } from "../../cloud/rest/collection.ts";
import { allowancesIn, amountOf, unknownUse } from "../../kit/usage.ts";
import type { Quota, QuotaSource, Usage, UsageOp, Use } from "../../schema/usage.ts";
import { isUnknown, textOf, UNKNOWN } from "../../schema/values.ts";
import { volumeQuotas } from "./admin-api.ts";
import { snapshots, type Volume, volumes, volumeTypes } from "./api.ts";

const source: QuotaSource = {
  service: "volume",
  async read(cloud, project) {
    const { body } = await cloud.call(volumeQuotas, [project], { query: { usage: "true" } });
    return allowancesIn(unwrap(volumeQuotas, body));
  },
};

const UNITS = {
  volumes: "volumes",
  snapshots: "volume snapshots",
  gigabytes: "GiB of volumes and snapshots",
  backups: "backups",
  backup_gigabytes: "GiB of backups",
};

function quota(key: keyof typeof UNITS, type?: string): Quota {
  return type
    ? { source, key: `${key}_${type}`, unit: `${UNITS[key]} of type ${type}` }
    : { source, key, unit: UNITS[key] };
}

const oneVolume: Quota = { source, key: "per_volume_gigabytes", unit: "GiB in one volume", isPerObject: true };

/** Cinder counts an object in the project's limits, and again in those of its type. */
function storageUses(kind: "volumes" | "snapshots", size: unknown, type: string | undefined, id?: string): Use[] {
  return (type ? [undefined, type] : [undefined]).flatMap((each) => [
    { quota: quota(kind, each), amount: 1, id },
    amountOf(quota("gigabytes", each), size, "its size", id),
  ]);
}

/** The name under which Cinder keeps the limits of a type, given by name or id. Without one it is the default type. */
async function typeName(cloud: Cloud, type: unknown): Promise<string | undefined> {
  if (isUnknown(type)) return undefined;
  const given = textOf(type);
  if (given && !/^[0-9a-f-]{36}$/.test(given)) return given;
  const id = given ?? "default";
  return (await cloud.once(`name of volume type ${id}`, () => unlessFailed(cloud.show(volumeTypes, id))))?.name;
}

/** A copy has the type of its source. `UNKNOWN` if the source is not known. */
export async function typeOfSource(cloud: Cloud, source: Row | undefined): Promise<unknown> {
  const volume = source?.volume_id ? await cloud.fetch(volumes, String(source.volume_id)) : source;
  return volume?.volume_type ?? UNKNOWN;
}

export const unknownVolumes = (reason: string): Use[] =>
  [quota("volumes"), quota("gigabytes")].map((each) => unknownUse(each, reason));

export const storedVolumeUses = ({ id, size, volume_type }: Volume): Use[] =>
  storageUses("volumes", size, volume_type ?? undefined, id);

export async function volumeUses(cloud: Cloud, size: unknown, type: unknown, id?: string): Promise<Use[]> {
  return [...storageUses("volumes", size, await typeName(cloud, type), id), amountOf(oneVolume, size, "its size")];
}

async function countVolume({ cloud, values }: UsageOp): Promise<(Use | string)[]> {
  const { id, size, volume_type, snapshot_id, source_vol_id } = values;
  const origin = textOf(snapshot_id ?? source_vol_id);
  const inherited = async (): Promise<unknown> =>
    typeOfSource(cloud, origin ? await cloud.fetch<Row>(snapshot_id ? snapshots : volumes, origin) : undefined);
  const type = volume_type ?? (snapshot_id || source_vol_id ? await inherited() : undefined);
  const uses = await volumeUses(cloud, size, type, textOf(id));
  return isUnknown(type) ? [...uses, "its volume type is not known yet"] : uses;
}

export const volumeUsage: Usage[] = [{ dependsOn: ["size", "volume_type"], count: countVolume }];

const volumeOf = async ({ cloud, values }: UsageOp): Promise<Volume | undefined> =>
  textOf(values.volume_id) ? cloud.fetch(volumes, String(values.volume_id)) : undefined;

async function countSnapshot(op: UsageOp): Promise<Use[]> {
  const volume = await volumeOf(op);
  return storageUses("snapshots", op.values.size ?? volume?.size, volume?.volume_type ?? undefined);
}

async function countBackup(op: UsageOp): Promise<Use[]> {
  const size = op.values.size ?? (await volumeOf(op))?.size;
  return [{ quota: quota("backups"), amount: 1 }, amountOf(quota("backup_gigabytes"), size, "its size")];
}

export const snapshotUsage: Usage[] = [{ count: countSnapshot }];
export const backupUsage: Usage[] = [{ count: countBackup }];
