import * as v from "valibot";
import type { Cloud } from "../../../../cloud/cloud.ts";
import { ApiError, CloudError } from "../../../../cloud/errors.ts";
import { parseJson } from "../../../../cloud/json.ts";
import { tokenKeyIn } from "../../../../cloud/recovery/token.ts";
import { deleteAndWait } from "../../../../cloud/rest/background.ts";
import { type Body, type Collection, parseReply, type Row } from "../../../../cloud/rest/collection.ts";
import { maybeText } from "../../../../cloud/rest/shapes.ts";
import { waitFor, waitWhile } from "../../../../cloud/rest/status.ts";
import { makeCopy } from "../../../../kit/copy-action.ts";
import { action } from "../../../../schema/definition.ts";
import { ref, string } from "../../../../schema/field.ts";
import type { ActionOp } from "../../../../schema/operations.ts";
import { images, nameFilter } from "../../../image/api.ts";
import { snapshots } from "../../../volume/api.ts";
import { isServerBusy, servers } from "../../api.ts";
import { traceOf, whereToLook } from "../events.ts";

/** Nova chooses the id of such an image, and turns the request's metadata into its properties. */
const serverImages: Collection = {
  ...images,
  recovery: {
    token: {
      ...tokenKeyIn("metadata"),
      remove: (token) => ({
        method: "PATCH",
        below: [],
        headers: { "content-type": "application/openstack-images-v2.1-json-patch" },
        body: [{ op: "remove", path: `/${token}` }],
        repeatable: false,
      }),
    },
  },
};

const started = v.object({ image_id: v.string() });
const mapping = v.array(v.object({ snapshot_id: maybeText }));

/** The image of a server that boots from a volume holds no data, but names a snapshot of each volume. */
function snapshotsIn(image: Row): string[] {
  const devices = parseJson(String(image.block_device_mapping));
  return v.is(mapping, devices) ? devices.flatMap(({ snapshot_id }) => snapshot_id ?? []) : [];
}

async function discard(cloud: Cloud, id: string, hasSnapshots: boolean): Promise<void> {
  const image = await cloud.require(images, id);
  await cloud.delete(images, id);
  for (const snapshotId of hasSnapshots ? snapshotsIn(image) : []) {
    await waitWhile(cloud, snapshots, snapshotId, (status) => status === "creating");
    await deleteAndWait(cloud, snapshots, snapshotId);
  }
}

const fields = {
  instance_id: ref(servers, "The server.").required(),
  name: string("The image's name.")
    .check((name) => (name.trim() ? undefined : "must not be empty"))
    .required(),
  properties: string("Properties for the image, besides those that it inherits from the server's.").map(),
};

async function snapshot(op: ActionOp<typeof fields>, bootsFromVolume: boolean): Promise<void> {
  const { cloud, want, progress } = op;
  const id = want.instance_id;
  const name = want.name.trim();
  // Nova snapshots the volumes before it makes the image, so a request can have had an effect that carries no token.
  const trace = bootsFromVolume ? await traceOf(cloud, id, "createImage") : undefined;
  let isRepeat = false;
  const send = async (createImage: Body): Promise<Body> => {
    const found = isRepeat && (await trace?.());
    if (found) {
      const advice = `Look for the image, and for volume snapshots named "snapshot for ${name}", before you try again.`;
      throw new CloudError(`A request went unanswered, and was not repeated. ${found}\n${advice}`);
    }
    try {
      const reply = await cloud.call(servers, [id, "action"], {
        method: "POST",
        microversion: "2.45",
        body: { createImage },
      });
      return { id: parseReply(started, reply.body, "a new image").image_id };
    } catch (error) {
      isRepeat ||= !(error instanceof ApiError);
      throw error;
    }
  };
  const image = await makeCopy(op, {
    collection: serverImages,
    body: { name, metadata: want.properties },
    send,
    rows: (client) => client.list(images, { name: nameFilter(name) }),
    discard: (duplicate) => discard(cloud, duplicate, bootsFromVolume),
    ready: "active",
    whenFree: (create) => cloud.deadline.retry(isServerBusy, create),
    reason: () => whereToLook(cloud, id),
  });
  for (const snapshotId of bootsFromVolume ? snapshotsIn(image) : []) {
    cloud.expect(snapshotId);
    await waitFor(cloud, snapshots, snapshotId, ["available"]);
    progress(`Its volume snapshot ${snapshotId} is available.`);
  }
}

export const snapshotAction = action("openstack_compute_instance_snapshot_v2", {
  doc:
    "Saves a server's root disk as a new image, and waits until that is active. No state holds the image, so it stays " +
    "until you delete it.\n\n" +
    "For a server that boots from a volume, Nova takes a snapshot of each attached volume, and the image refers to those.",
  fields,
  timeout: "60m",
  async invoke(op) {
    const { id, image } = await op.cloud.require(servers, op.want.instance_id);
    await op.cloud.lock(servers, id, () => snapshot(op, !image));
  },
});
