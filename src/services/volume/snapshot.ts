import { erasesItself } from "../../kit/erasures.ts";
import { metadataSubresource } from "../../kit/metadata.ts";
import { part } from "../../kit/part.ts";
import { replaceWithNew } from "../../kit/replacement.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { trimmed } from "../../kit/text-fields.ts";
import { bool, int, ref, string } from "../../schema/field.ts";
import { NOT_READ } from "../../schema/values.ts";
import { snapshots, volumes } from "./api.ts";
import { startCopy } from "./copying.ts";
import { latestMessage } from "./messages.ts";
import { volumeNeeds } from "./prerequisites.ts";
import { snapshotUsage } from "./usage.ts";

const source = part(snapshots, {
  fields: {
    volume_id: ref(volumes, "The volume to copy.").required().forceNew().waitsUntilKnown(),
    force: bool("Takes it even while the volume is attached. Only the create uses it.").providerOnly(),
  },
  plan: (draft) => replaceWithNew(draft, "volume_id", "openstack_blockstorage_volume_v3"),
  createBody: ({ want }) => ({ volume_id: want.volume_id, force: want.force || undefined }),
  read: (row) => ({ volume_id: row.volume_id, force: NOT_READ }),
});

export const snapshot = restResource("openstack_blockstorage_snapshot_v3", snapshots, {
  doc: "A copy of a volume at one moment. The volume cannot be deleted while it has one.",
  usage: snapshotUsage,
  erases: erasesItself("the snapshot"),
  fields: {
    name: string("Its name.").canonical(trimmed),
    description: string("Its description.").canonical(trimmed),
    size: int("Its size in GB.").computed(),
  },
  prerequisites: (planned) => volumeNeeds.volume("volume_id", planned.volume_id),
  reasonFor: latestMessage,
  ready: ["available"],
  timeouts: { create: "10m", delete: "10m" },
})
  .with(source)
  .with(metadataSubresource(snapshots))
  .override((base) => ({ create: (op) => startCopy(op.cloud, op.want.volume_id, () => base.create(op)) }));
