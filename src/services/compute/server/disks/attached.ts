import * as v from "valibot";
import type { Cloud } from "../../../../cloud/cloud.ts";
import { unlessHidden } from "../../../../cloud/errors.ts";
import { under } from "../../../../cloud/rest/collection.ts";
import { membersOf } from "../../../../schema/meaning.ts";
import { volumes } from "../../../volume/api.ts";
import { type Server, volumeAttachments } from "../../api.ts";
import { type BlockDevice, isBootVolume, isVolume } from "./block-device.ts";

export const diskShape = v.object({
  id: v.string(),
  isRoot: v.boolean(),
  /** The volume has no name, or the one that Nova gives to the volumes that it creates. */
  unnamed: v.boolean(),
  size: v.optional(v.number()),
  image: v.optional(v.string()),
  snapshot: v.optional(v.string()),
  isClone: v.optional(v.boolean()),
  type: v.optional(v.string()),
});
/** A volume that is attached to a server. */
export type Disk = v.InferOutput<typeof diskShape>;

const text = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);

/** `undefined` if the volume is not attached. */
export function deletesWithServer(server: Server, volumeId: string | undefined): boolean | undefined {
  const attached = server["os-extended-volumes:volumes_attached"].find(({ id }) => id === volumeId);
  return attached?.delete_on_termination ?? undefined;
}

/** The server's volumes, in the order of their devices. */
export async function attachedDisks(cloud: Cloud, server: Server): Promise<Disk[]> {
  if (server["os-extended-volumes:volumes_attached"].length === 0) return [];
  const attachments = await cloud.list(under(volumeAttachments, server.id));
  const found = await Promise.all(
    attachments.map(async ({ id, device }) => ({
      id,
      device: device ?? "",
      volume: await unlessHidden(cloud.fetch(volumes, id)),
    })),
  );
  found.sort((a, b) => a.device.length - b.device.length || a.device.localeCompare(b.device));
  // Only administrators are told the root device. It is the first on its bus.
  const rootDevice = server["OS-EXT-SRV-ATTR:root_device_name"];
  const firsts = found.filter(({ device }) =>
    rootDevice ? device === rootDevice : /^\/dev\/(x?v|s|h)da$/.test(device),
  );
  const bootable = firsts.filter(({ volume }) => String(volume?.bootable) === "true");
  const root = server.image ? undefined : [firsts, bootable, found].find((each) => each.length === 1)?.[0];
  return found.map(({ id, volume }) => ({
    id,
    isRoot: id === root?.id,
    unnamed: !volume?.name || volume.name.startsWith(server.id),
    size: volume?.size,
    image: text(membersOf(volume?.volume_image_metadata).image_id),
    snapshot: text(volume?.snapshot_id),
    isClone: Boolean(volume?.source_volid),
    type: text(volume?.volume_type),
  }));
}

function couldBe(device: BlockDevice, disk: Disk): boolean {
  if (device.source_type === "volume") return disk.id === device.uuid;
  if (isBootVolume(device) ? !disk.isRoot : disk.isRoot || !disk.unnamed) return false;
  if (device.source_type === "blank") return !disk.image && !disk.snapshot;
  const origin = device.source_type === "image" ? disk.image : disk.snapshot;
  // A root volume that does not tell its origin is still the only one that the block can mean.
  return origin === undefined ? disk.isRoot : origin === device.uuid;
}

/** The volume behind each block, where there is one. Nova keeps no link between them, and none is given out twice. */
export function matchDisks(devices: readonly BlockDevice[], disks: readonly Disk[]): (Disk | undefined)[] {
  const free = new Set(disks);
  const matches: (Disk | undefined)[] = devices.map(() => undefined);
  const rounds: ((device: BlockDevice, disk: Disk) => boolean)[] = [
    (device) => device.source_type === "volume",
    (device, disk) => device.volume_size === disk.size,
    () => true,
  ];
  for (const suits of rounds) {
    for (const [index, device] of devices.entries()) {
      if (matches[index] || !isVolume(device)) continue;
      const match = [...free].find((disk) => suits(device, disk) && couldBe(device, disk));
      if (match) free.delete(match);
      matches[index] = match;
    }
  }
  return matches;
}
