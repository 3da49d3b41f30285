import { waitWhile } from "../../cloud/rest/status.ts";
import { erasesItself } from "../../kit/erasures.ts";
import { part } from "../../kit/part.ts";
import { byId, requirement } from "../../kit/prerequisites.ts";
import { replaceWithNew } from "../../kit/replacement.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { int, ref, string } from "../../schema/field.ts";
import { explained, restingShare } from "./activity.ts";
import { shareSnapshots, shares } from "./api.ts";
import { description, labelHooks, name, projectId, timeouts } from "./fields.ts";
import { snapshotUsage } from "./usage.ts";

/** What the resource and the data source both tell. */
export const snapshotFacts = {
  project_id: projectId,
  size: int("Its size in GB.").computed(),
  share_proto: string("The share's protocol.").computed(),
  share_size: int("The share's size in GB when it was taken.").computed(),
};

const source = part(shareSnapshots, {
  fields: {
    share_id: ref(shares, "The share to copy. Its type needs `snapshot_support`.")
      .required()
      .forceNew()
      .waitsUntilKnown(),
  },
  plan: (draft) => replaceWithNew(draft, "share_id", "openstack_sharedfilesystem_share_v2"),
  createBody: ({ want }) => ({ share_id: want.share_id }),
  read: ({ share_id }) => ({ share_id }),
});

export const shareSnapshot = restResource("openstack_sharedfilesystem_snapshot_v2", shareSnapshots, {
  doc: "A copy of a share at one moment. A share's `snapshot_id` restores it. The share cannot be deleted while it has one.",
  usage: snapshotUsage,
  erases: erasesItself("the share snapshot"),
  fields: snapshotFacts,
  prerequisites: (planned) => requirement(["sharedfilesystem_share_v2"], byId(shares))("share_id", planned.share_id),
  ready: ["available"],
  timeouts,
})
  .with(part(shareSnapshots, { fields: { name, description }, ...labelHooks }))
  .with(source)
  .override((base) => ({
    async create(op) {
      await restingShare(op.cloud, op.want.share_id);
      return base.create(op);
    },
    finish: (op) => explained(op.cloud, op.id, () => base.finish(op), "snapshot"),
    async delete(op) {
      await waitWhile(op.cloud, shareSnapshots, op.id, (status) => ["creating", "restoring"].includes(status));
      await explained(op.cloud, op.id, () => base.delete(op), "snapshot");
    },
  }));
