import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, CloudError, unlessGone } from "../../cloud/errors.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import { deleteAndWait } from "../../cloud/rest/background.ts";
import { parseReply } from "../../cloud/rest/collection.ts";
import { waitFor } from "../../cloud/rest/status.ts";
import { erasesItself } from "../../kit/erasures.ts";
import { metadataSubresource } from "../../kit/metadata.ts";
import { part } from "../../kit/part.ts";
import { byId, byNameOrId, requirement } from "../../kit/prerequisites.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { abridge, describeRow } from "../../kit/search.ts";
import { block, bool, int, ref, string } from "../../schema/field.ts";
import { actOnShare, explained, restingShare } from "./activity.ts";
import {
  exportLocationList,
  type Share,
  shareNetworks,
  shareSnapshots,
  shares,
  shareTypes,
  shareZones,
} from "./api.ts";
import { description, labelHooks, name, projectId, timeouts } from "./fields.ts";
import { placement } from "./placement.ts";
import { shareUsage } from "./usage.ts";

const TYPE_MAKERS = ["sharedfilesystem_sharetype_v2", "sharedfilesystem_sharetype_access_v2"];

const labels = part(shares, { fields: { name: name.required(), description }, ...labelHooks });

async function resize(cloud: Cloud, id: string, size: number): Promise<void> {
  const before = (await restingShare(cloud, id)) ?? (await cloud.require(shares, id));
  if (before.size === size) return;
  const action = size > before.size ? "extend" : "shrink";
  const run = async (): Promise<Share> => {
    await exactlyOnce(cloud, {
      send: () => actOnShare(cloud, id, { [action]: { new_size: size } }),
      async tookEffect() {
        const now = await restingShare(cloud, id);
        return now?.size === size || now?.status !== before.status;
      },
    });
    return waitFor(cloud, shares, id, ["available"]);
  };
  const first = await run();
  // Manila keeps the status and the size apart, so a share may be available a moment before it shows its new size.
  const unlessDone = async (error: unknown): Promise<Share> => {
    const now = await restingShare(cloud, id);
    if (now?.size !== size) throw error;
    return now;
  };
  const after = first.size === size ? first : await run().catch(unlessDone);
  // A back end that refuses, as when the data would not fit, makes the share available again.
  if (after.size !== size)
    throw new CloudError(`Manila did not ${action} the share ${id} to ${size} GB: it still has ${after.size} GB.`);
}

const capacity = part(shares, {
  fields: {
    size: int("Its size in GB. It grows and shrinks in place; Manila refuses a size that its data exceeds.")
      .required()
      .check((size) => (size > 0 ? undefined : "must be at least 1")),
  },
  createBody: ({ want }) => ({ size: want.size }),
  update: ({ cloud, id, want }) => explained(cloud, id, () => resize(cloud, id, want.size)),
  read: ({ size }) => ({ size }),
});

const metadata = metadataSubresource(shares);

const exportLocations = part(shares, {
  fields: {
    export_locations: block("Where it can be mounted, in Manila's order.", {
      path: string("The path to mount.").computed(),
      preferred: string("`true` if the back end recommends this path, else `false`.").computed(),
    })
      .list()
      .computed(),
  },
  async read({ id }, { cloud }) {
    const reply = await unlessGone(cloud.call(shares, [id, "export_locations"]));
    const found = reply
      ? parseReply(exportLocationList, reply.body, "a share's export locations").export_locations
      : [];
    return { export_locations: found.map(({ path, preferred }) => ({ path, preferred: String(preferred) })) };
  },
});

/**
 * Manila refuses to delete a busy share, so the delete waits. Snapshots are user data: the error names them, and they
 * stay.
 */
async function sendDelete(cloud: Cloud, id: string): Promise<void> {
  if (!(await restingShare(cloud, id))) return;
  try {
    await cloud.delete(shares, id);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 403)) throw error;
    const snapshots = (await cloud.list(shareSnapshots, { share_id: id })).filter((each) => each.share_id === id);
    if (snapshots.length === 0) throw error;
    throw new CloudError(
      `The share has snapshots. Delete them first: ${abridge(snapshots.map(describeRow)).join(", ")}`,
    );
  }
}

const deleteShare = (cloud: Cloud, id: string): Promise<void> =>
  explained(cloud, id, () => deleteAndWait(cloud, shares, id, { send: () => sendDelete(cloud, id) }));

export const share = restResource("openstack_sharedfilesystem_share_v2", shares, {
  doc: "A shared file system. One that has snapshots is not deleted.",
  usage: shareUsage,
  erases: erasesItself("the share"),
  fields: {
    share_proto: string("The protocol that it is mounted with.")
      .canonical((text) => text.toUpperCase())
      .oneOfAnyCase("NFS", "CIFS", "CEPHFS", "GLUSTERFS", "HDFS", "MAPRFS")
      .required()
      .forceNew(),
    snapshot_id: ref(shareSnapshots, "The snapshot to fill it from. Dropping it later keeps the share.")
      .whenEmpty({ omitted: "keeps" })
      .forceNew(),
    is_public: bool("Whether every project sees it. By default only administrators may set this.").default(false),
    project_id: projectId,
    has_replicas: bool("Whether it has replicas.").computed(),
    replication_type: string("How it is replicated.").computed(),
    host: string("Its back end, which only administrators see.").computed(),
    share_server_id: string("Its share server, which only administrators see.").computed(),
  },
  prerequisites: (planned) => [
    ...requirement(TYPE_MAKERS, byNameOrId(shareTypes, { is_public: "all" }))("share_type", planned.share_type),
    ...requirement([], byId(shareNetworks))("share_network_id", planned.share_network_id),
    ...requirement(["sharedfilesystem_snapshot_v2"], byId(shareSnapshots))("snapshot_id", planned.snapshot_id),
    ...requirement([], byNameOrId(shareZones))("availability_zone", planned.availability_zone),
  ],
  ready: ["available"],
  timeouts,
})
  .with(labels)
  .with(placement)
  .with(metadata)
  .with(capacity)
  .with(exportLocations)
  .override((base) => ({
    finish: (op) => explained(op.cloud, op.id, () => base.finish(op)),
    delete: ({ cloud, id }) => deleteShare(cloud, id),
  }));
