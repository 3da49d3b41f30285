import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, CloudError } from "../../cloud/errors.ts";
import { deleteAndWait } from "../../cloud/rest/background.ts";
import { abridge, describeRow } from "../../kit/search.ts";
import { snapshots, volumes } from "./api.ts";
import { detach, serversOf } from "./attachments.ts";
import { latestMessage } from "./messages.ts";

/** Statuses that Cinder does not leave by itself. */
const FINAL = /^(available|error.*|awaiting-transfer)$/;

/**
 * Snapshots are user data, so the error names them and they are never deleted. Gives whether some are being deleted.
 */
async function checkSnapshots(cloud: Cloud, id: string): Promise<boolean> {
  const all = (await cloud.list(snapshots, { volume_id: id })).filter((snapshot) => snapshot.volume_id === id);
  const staying = all.filter(({ status }) => status !== "deleting");
  if (staying.length === 0) return all.length > 0;
  throw new CloudError(`The volume has snapshots. Delete them first: ${abridge(staying.map(describeRow)).join(", ")}`);
}

/** Detaches a volume and deletes it. Cinder refuses while it is `downloading` or otherwise busy, so that is waited out. */
export async function deleteVolume(cloud: Cloud, id: string): Promise<void> {
  let status: string | undefined;
  let holders = "";
  let refusedAtRest = false;
  const attempt = async (): Promise<true | undefined> => {
    const volume = await cloud.fetch(volumes, id);
    status = volume?.status;
    if (!volume || status === "deleting") return true;
    holders = volume.attachments
      .map(({ server_id }) => `, attached to ${server_id ? `the server ${server_id}` : "a host outside Nova"}`)
      .join("");
    const attachedTo = serversOf(volume);
    // A volume that cannot be deleted stays with its servers.
    if (attachedTo.length > 0) await checkSnapshots(cloud, id);
    for (const serverId of attachedTo) await detach(cloud, serverId, id);
    try {
      await cloud.delete(volumes, id);
      return true;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 400)) throw error;
      if (!FINAL.test(volume.status) || (await checkSnapshots(cloud, id))) return undefined;
      // The first such refusal may stem from something that has just ended.
      if (refusedAtRest) throw error;
      refusedAtRest = true;
      return undefined;
    }
  };
  const goal = (): string => `Cinder to allow deleting the volume ${id}; its status is ${status}${holders}`;
  const send = (): Promise<true> => cloud.deadline.until(goal, attempt);
  await deleteAndWait(cloud, volumes, id, { send, reason: () => latestMessage(cloud, id) });
}
