import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError } from "../../cloud/errors.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import { waitFor } from "../../cloud/rest/status.ts";
import { type Volume, volumes } from "./api.ts";

const EXTEND_IN_USE = "3.42";
const RESTING = ["available", "in-use"];

/** The volume as it is now, once no action is under way on it. */
export async function restingVolume(cloud: Cloud, id: string): Promise<Volume> {
  await cloud.fetch(volumes, id);
  return waitFor(cloud, volumes, id, RESTING);
}

type Request = { body: object; microversion?: string } | undefined;

/**
 * Runs an action once the volume is idle, and gives the volume when it is idle again. `prepare` gives the request, or
 * `undefined` if there is nothing to do. It runs again when another action came first, when the reply was lost, and
 * once more if Cinder gave the action up.
 */
export async function actOnVolume(
  cloud: Cloud,
  id: string,
  prepare: (volume: Volume) => Request | Promise<Request>,
): Promise<Volume> {
  const needed = async (): Promise<Request> => prepare(await restingVolume(cloud, id));
  const run = async (): Promise<Volume> => {
    await exactlyOnce(cloud, {
      async send() {
        const request = await needed();
        if (request) await cloud.call(volumes, [id, "action"], { method: "POST", ...request });
      },
      tookEffect: async () => !(await needed()),
      passing: (error) => error.status === 400 && /status must be/i.test(error.detail),
    });
    return waitFor(cloud, volumes, id, RESTING);
  };
  const volume = await run();
  return (await prepare(volume)) ? run() : volume;
}

/**
 * Grows a volume, attached or not, and waits until that is done. It takes no lock: for an attached volume the caller
 * holds the server's, since a server that is being resized misses the news of the new size.
 */
export async function growVolume(cloud: Cloud, id: string, sizeGb: number): Promise<void> {
  const grown = await actOnVolume(cloud, id, ({ size, status }) => {
    if (size > sizeGb) throw new CloudError(`The volume ${id} has ${size} GB and cannot shrink to ${sizeGb} GB.`);
    if (size === sizeGb) return undefined;
    const microversion = status === "in-use" ? EXTEND_IN_USE : undefined;
    return { body: { "os-extend": { new_size: sizeGb } }, microversion };
  });
  if (grown.size < sizeGb) {
    throw new CloudError(`Cinder did not grow the volume ${id} to ${sizeGb} GB: it still has ${grown.size} GB.`);
  }
}
