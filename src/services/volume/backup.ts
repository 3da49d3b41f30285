import { waitWhile } from "../../cloud/rest/status.ts";
import { erasesItself } from "../../kit/erasures.ts";
import { apiVersion } from "../../kit/features.ts";
import { ownMetadata } from "../../kit/metadata.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { trimmed } from "../../kit/text-fields.ts";
import { bool, int, ref, string } from "../../schema/field.ts";
import { NOT_READ } from "../../schema/values.ts";
import { backups, snapshots, volumes } from "./api.ts";
import { startCopy } from "./copying.ts";
import { latestMessage } from "./messages.ts";
import { volumeNeeds } from "./prerequisites.ts";
import { backupUsage } from "./usage.ts";

const method = part(backups, {
  fields: {
    incremental: bool(
      "Stores only what changed since the volume's latest backup, which then cannot be deleted before it.",
    )
      .forceNew()
      .replacesOnRequest(),
    force: bool("Takes it even while the volume is attached. Only the create uses it.").providerOnly(),
  },
  createBody: ({ want }) => ({ incremental: want.incremental || undefined, force: want.force || undefined }),
  read: (row) => ({ incremental: row.is_incremental === true, force: NOT_READ }),
});

/** An update replaces the whole map. */
const metadata = ownMetadata(backups, (cloud, id, dropped, wanted) =>
  cloud.modify(backups, id, (row) => {
    const kept = Object.entries(row.metadata).filter(([key]) => !dropped.includes(key));
    return { metadata: { ...Object.fromEntries(kept), ...wanted } };
  }),
);

export const backup = restResource("openstack_blockstorage_backup_v3", backups, {
  doc:
    "A copy of a volume in separate storage, which outlives the volume. A volume's `backup_id` restores it. " +
    "It may be the last copy of the data, so no edit replaces it: taint it to take it anew.",
  usage: backupUsage,
  erases: erasesItself("the backup"),
  needs: apiVersion("volume", "3.43"),
  fields: {
    name: string("Its name.").canonical(trimmed),
    description: string("Its description.").canonical(trimmed),
    volume_id: ref(
      volumes,
      "The volume to copy. To keep the backup when that is replaced, add this to `ignore_changes`.",
    )
      .required()
      .forceNew()
      .replacesOnRequest(),
    snapshot_id: ref(snapshots, "A snapshot of the volume, to copy in its place. Dropping it later keeps the backup.")
      .whenEmpty({ omitted: "keeps" })
      .forceNew()
      .replacesOnRequest(),
    container: string("Where the backup service stores it, such as a Swift container.")
      .auto()
      .forceNew()
      .replacesOnRequest(),
    availability_zone: string("The zone of the backup service that stores it.")
      .needs(apiVersion("volume", "3.51"))
      .auto()
      .forceNew()
      .replacesOnRequest(),
    size: int("The volume's size in GB when it was taken.").computed(),
  },
  prerequisites: (planned) => [
    ...volumeNeeds.volume("volume_id", planned.volume_id),
    ...volumeNeeds.snapshot("snapshot_id", planned.snapshot_id),
  ],
  reasonFor: latestMessage,
  ready: ["available"],
  timeouts: { create: "60m", delete: "30m" },
})
  .with(method)
  .with(metadata)
  .override((base) => ({
    create: (op) => startCopy(op.cloud, op.want.volume_id, () => base.create(op)),
    async delete(op) {
      // Cinder refuses to delete a backup that it is writing or restoring.
      await waitWhile(op.cloud, backups, op.id, (status) => ["creating", "restoring"].includes(status));
      await base.delete(op);
    },
  }));
