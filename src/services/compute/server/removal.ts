import type { Cloud } from "../../../cloud/cloud.ts";
import { CloudError, InterruptedError, unlessGone } from "../../../cloud/errors.ts";
import { deleteAndWait } from "../../../cloud/rest/background.ts";
import { waitWhile } from "../../../cloud/rest/status.ts";
import type { Op } from "../../../schema/operations.ts";
import { volumes } from "../../volume/api.ts";
import { isServerBusy, type Server, servers } from "../api.ts";
import { writeBelow } from "./activity.ts";
import { type BlockDevice, isVolume } from "./disks/block-device.ts";
import { whereToLook } from "./events.ts";
import { setPower } from "./power.ts";

/** A cloud that lets deleted servers be restored goes on showing them. */
export function isDeleted({ status }: Server): boolean {
  return status === "DELETED" || status === "SOFT_DELETED";
}

/** A server that will not stop is still deleted. */
export async function stopIfRunning({ cloud, warn }: Op, id: string): Promise<void> {
  if ((await cloud.get(servers, id))?.status !== "ACTIVE") return;
  await setPower(cloud, id, "shutoff").catch((error: unknown) => {
    if (!(error instanceof CloudError) || error instanceof InterruptedError) throw error;
    warn(`The server ${id} could not be stopped before its deletion. ${error.message}`);
  });
}

export function deleteServer(cloud: Cloud, id: string, force: boolean): Promise<void> {
  const send = (): Promise<void> =>
    force
      ? unlessGone(writeBelow(cloud, id, "POST", ["action"], { forceDelete: null }))
      : cloud.deadline.retry(isServerBusy, () => cloud.delete(servers, id));
  return cloud.lock(servers, id, () =>
    deleteAndWait(cloud, servers, id, { send, reason: () => whereToLook(cloud, id) }),
  );
}

/** Deletes a second server that a repeated create made, with the volumes that Nova made for it and would keep. */
export async function deleteDuplicate(cloud: Cloud, id: string, devices: readonly BlockDevice[]): Promise<void> {
  const leavesVolumes = devices.some(
    (each) => isVolume(each) && each.source_type !== "volume" && !each.delete_on_termination,
  );
  const duplicate = leavesVolumes ? await waitWhile(cloud, servers, id, (status) => status === "BUILD") : undefined;
  await deleteServer(cloud, id, false);
  const attached = duplicate?.["os-extended-volumes:volumes_attached"] ?? [];
  for (const volume of attached.filter((each) => !devices.some(({ uuid }) => uuid === each.id))) {
    await waitWhile(cloud, volumes, volume.id, (status) => !/^(available|error)/.test(status));
    await cloud.delete(volumes, volume.id);
  }
}
