import type { Cloud } from "../../cloud/cloud.ts";
import { type ApiError, unlessHidden } from "../../cloud/errors.ts";
import { type Progress, untilCarriedOut } from "../../cloud/rest/background.ts";
import { under } from "../../cloud/rest/collection.ts";
import { part } from "../../kit/part.ts";
import { block, string } from "../../schema/field.ts";
import { DETACH_TRIES, isServerBusy, servers, volumeAttachments } from "../compute/api.ts";
import { whereToLook } from "../compute/server/events.ts";
import { type Volume, volumes } from "./api.ts";

const USUAL_DETACH_MS = 3000;

export const attachments = part(volumes, {
  fields: {
    attachment: block("The servers that it is attached to.", {
      id: string("The attachment's id, which is the volume's.").computed(),
      instance_id: string("The server.").computed(),
      device: string("The device that Nova reports, such as `/dev/vdb`.").computed(),
    })
      .set()
      .computed(),
  },
  read: (volume) => ({
    attachment: volume.attachments.map(({ id, server_id, device }) => ({ id, instance_id: server_id, device })),
  }),
});

/** Sorted, so that two holders of several locks take them in one order. */
export function serversOf(volume: Volume): string[] {
  return [...new Set(volume.attachments.flatMap(({ server_id }) => server_id ?? []))].sort();
}

/**
 * Runs `work` while these servers are locked and idle, since one that is being resized would miss a change to its disk.
 */
export function whileServersRest(
  cloud: Cloud,
  [id, ...others]: readonly string[],
  work: () => Promise<void>,
): Promise<void> {
  if (id === undefined) return work();
  return cloud.lock(servers, id, async () => {
    await cloud.deadline.until(`the server ${id} to finish its task`, async () =>
      (await cloud.fetch(servers, id))?.["OS-EXT-STS:task_state"] ? undefined : true,
    );
    await whileServersRest(cloud, others, work);
  });
}

/** Nova refuses because the server or the volume is in the middle of something. */
export function isBusy(error: ApiError): boolean {
  const { status, detail } = error;
  return isServerBusy(error) || (status === 400 && /status must be/i.test(detail) && !/status is:? error/.test(detail));
}

/** Succeeds if the attachment or the server is already gone. */
export function detach(cloud: Cloud, serverId: string, volumeId: string): Promise<void> {
  const collection = under(volumeAttachments, serverId);
  const started = performance.now();
  const progress = async (): Promise<Progress> => {
    if (!(await cloud.fetch(collection, volumeId))) return "done";
    // Most detaches end before Cinder is worth asking.
    if (performance.now() - started < cloud.connection.scaled(USUAL_DETACH_MS)) return "working";
    const volume = await unlessHidden(cloud.fetch(volumes, volumeId));
    if (volume?.status === "detaching") return "working";
    // A volume that several servers share may stay `in-use` throughout.
    return volume?.status === "in-use" && serversOf(volume).length < 2 ? "idle" : "unknown";
  };
  const goal = `the server ${serverId} to release the volume ${volumeId}`;
  return cloud.lock(servers, serverId, () =>
    untilCarriedOut(cloud, {
      send: () => cloud.deadline.retry(isBusy, () => cloud.delete(collection, volumeId)),
      wait: (judge) => cloud.deadline.until(goal, async () => judge(await progress())),
      tries: DETACH_TRIES,
      failure: async () =>
        `The server ${serverId} did not release the volume ${volumeId}, although Nova accepted ${DETACH_TRIES} ` +
        `requests. The guest may still be using it. ${await whereToLook(cloud, serverId)}`,
    }),
  );
}
