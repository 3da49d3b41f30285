// The actions that copy a volume.
import type { Body, Collection } from "../../cloud/rest/collection.ts";
import { makeCopy } from "../../kit/copy-action.ts";
import { action } from "../../schema/definition.ts";
import { bool, ref, string } from "../../schema/field.ts";
import type { ActionOp } from "../../schema/operations.ts";
import { backups, snapshots, volumes } from "./api.ts";
import { startCopy } from "./copying.ts";
import { latestMessage } from "./messages.ts";

const fields = {
  volume_id: ref(volumes, "The volume to copy.").required(),
  name: string("The copy's name."),
  description: string("The copy's description."),
  force: bool("Copies the volume even while it is attached. The copy is then like a disk after a power cut."),
};

async function copy(op: ActionOp<typeof fields>, collection: Collection, more: Body): Promise<void> {
  const { cloud } = op;
  const { volume_id, name, description, force } = op.want;
  await makeCopy(op, {
    collection,
    body: { volume_id, name, description, force: force || undefined, ...more },
    send: (body) => cloud.post(collection, body),
    ready: "available",
    whenFree: (create) => startCopy(cloud, volume_id, create),
    reason: (id) => latestMessage(cloud, id),
  });
}

export const snapshotAction = action("openstack_blockstorage_volume_snapshot_v3", {
  doc:
    "Takes a snapshot of a volume, and waits until it is available. No state holds the snapshot, so it stays until you " +
    "delete it. The volume cannot be deleted or replaced until then.",
  fields: { ...fields, metadata: string("The snapshot's metadata.").map() },
  timeout: "10m",
  invoke: (op) => copy(op, snapshots, { metadata: op.want.metadata }),
});

export const backupAction = action("openstack_blockstorage_volume_backup_v3", {
  doc:
    "Backs a volume up, and waits until the backup is available. No state holds the backup, so it stays until you " +
    "delete it, also after the volume is gone. See [Back up before a risky change](../guides/backups.md).",
  fields: {
    ...fields,
    incremental: bool("Saves only what has changed since the volume's latest backup, which must exist."),
    container: string("Where the backup service stores it. By default the cloud chooses."),
  },
  timeout: "60m",
  invoke: (op) => copy(op, backups, { incremental: op.want.incremental || undefined, container: op.want.container }),
});
