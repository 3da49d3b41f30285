// The disks of an imported server. Nova keeps no record of the blocks that it was made with, so until an apply states
// them, they are compared with the volumes that the import found.

import * as v from "valibot";
import { sameMeaning } from "../../../../schema/meaning.ts";
import type { Draft, Op } from "../../../../schema/operations.ts";
import { type PrivateState, privateEntry } from "../../../../schema/private-state.ts";
import type { Server } from "../../api.ts";
import { attachedDisks, type Disk, deletesWithServer, diskShape, matchDisks } from "./attached.ts";
import { type BlockDevice, blockDeviceFields, isVolume } from "./block-device.ts";

export const importedDisks = privateEntry(
  "disks",
  v.array(v.object({ ...diskShape.entries, deletesWithServer: v.optional(v.boolean()) })),
);

/** Cinder shows a type's name, so an id cannot be compared with it. */
const isOtherType = (asked: string | undefined, actual: string | undefined): boolean =>
  asked !== undefined && actual !== undefined && asked !== actual && !/^[0-9a-f-]{36}$/.test(asked);

/** Local disks, buses and the like cannot be seen, and are only recorded. */
export function planImported(draft: Draft<typeof blockDeviceFields>, devices: BlockDevice[]): void {
  if (devices.length === 0) {
    draft.keep("block_device");
    draft.warn(
      "block_device",
      "is omitted, but the imported server keeps its boot volume. To build it anew without one, apply with -replace",
    );
    return;
  }
  // A ready-made volume has its own size, which its block need not repeat.
  const shown = draft.prior?.block_device ?? [];
  const sized = devices.map((device) =>
    device.source_type === "volume" ? { ...device, volume_size: device.volume_size ?? shown[0]?.volume_size } : device,
  );
  if (sameMeaning(blockDeviceFields.block_device.spec, sized, shown)) {
    draft.keep("block_device");
    return;
  }
  const disks = importedDisks.get(draft.privateState) ?? [];
  const asked = devices.filter(isVolume);
  const matches = matchDisks(asked, disks).map((match) => disks.find((disk) => disk === match));
  const differs = ({ source_type, volume_type }: BlockDevice, index: number): boolean =>
    !matches[index] || (source_type !== "volume" && isOtherType(volume_type, matches[index].type));
  const inForce = asked.every(({ volume_size = 0, delete_on_termination }, index) => {
    const { size = Infinity, deletesWithServer = delete_on_termination } = matches[index] ?? {};
    return volume_size <= size && deletesWithServer === delete_on_termination;
  });
  if (asked.some(differs)) draft.replace("block_device");
  else if (inForce) draft.recordOnly("block_device");
}

/** Whether the volume behind each block now goes with the server; `undefined` where no volume is known. */
export function deletionFlags(
  devices: readonly BlockDevice[],
  known: readonly BlockDevice[],
  privateState: Readonly<PrivateState>,
): (boolean | undefined)[] {
  const disks = importedDisks.get(privateState);
  if (!disks) return devices.map((_, index) => known[index]?.delete_on_termination);
  return matchDisks(devices, disks).map((match) => disks.find((disk) => disk === match)?.deletesWithServer);
}

/** A volume that Nova made goes by what it was made from. One that a person made or named goes by its id. */
function sourceOf({ id, unnamed, isClone, snapshot, image, size, type }: Disk): Partial<BlockDevice> {
  const uuid = snapshot ?? image;
  if (!unnamed || isClone || !uuid) return { source_type: "volume", uuid: id, volume_size: size };
  const volume_type = type === "__DEFAULT__" ? undefined : type;
  return { source_type: snapshot ? "snapshot" : "image", uuid, volume_size: size, volume_type };
}

/** The state of an imported server lists its boot volume. Other volumes may belong to attachment resources. */
export async function readImported(server: Server, { cloud, privateState }: Op): Promise<Partial<BlockDevice>[]> {
  const found = importedDisks.get(privateState) ?? (await attachedDisks(cloud, server));
  const disks = found.map((disk) => ({ ...disk, deletesWithServer: deletesWithServer(server, disk.id) }));
  importedDisks.set(privateState, disks);
  return disks
    .filter(({ isRoot }) => isRoot)
    .map((root) => ({
      ...sourceOf(root),
      destination_type: "volume",
      boot_index: 0,
      delete_on_termination: root.deletesWithServer,
    }));
}
