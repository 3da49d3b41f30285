// Whether a server's flavor and boot volume are large enough for its image, by Nova's rules.
import type { Cloud } from "../../../cloud/cloud.ts";
import { NoMatchError, unlessFailed } from "../../../cloud/errors.ts";
import type { Body } from "../../../cloud/rest/collection.ts";
import { elementsOf } from "../../../schema/meaning.ts";
import type { Prerequisite } from "../../../schema/operations.ts";
import { holdsUnknown, isUnknown, textOf } from "../../../schema/values.ts";
import { type BlockDevice, isBootVolume, isLocalImage } from "./disks/block-device.ts";
import { flavorOf } from "./flavor.ts";
import { imageNamed, imageWithId } from "./image.ts";

interface Boot {
  readonly imageId: unknown;
  readonly imageName?: unknown;
  /** Set if the server boots from a volume. */
  readonly volume?: { readonly size: unknown };
}

function bootOf({ block_device, image_id, image_name }: Body): Boot | undefined {
  const devices = elementsOf(block_device) as BlockDevice[];
  const isOpen = (device: BlockDevice): boolean =>
    isUnknown(device) || holdsUnknown([device.source_type, device.destination_type, device.boot_index]);
  if (isUnknown(block_device) || devices.some(isOpen)) return undefined;
  const root = devices.find(isBootVolume);
  if (root)
    return root.source_type === "image" ? { imageId: root.uuid, volume: { size: root.volume_size } } : undefined;
  return { imageId: image_id ?? (image_name ? undefined : devices.find(isLocalImage)?.uuid), imageName: image_name };
}

/** A flavor or an image that cannot be found is another prerequisite's to report. */
async function checkRoom(cloud: Cloud, want: Body, { imageId, imageName, volume }: Boot): Promise<void> {
  const [flavor, image] = await Promise.all([
    flavorOf(cloud, want),
    imageId ? imageWithId(cloud, String(imageId)) : unlessFailed(imageNamed(cloud, String(imageName))),
  ]);
  if (!flavor || !image) return;
  const ram = Number(image.min_ram ?? 0);
  if (flavor.ram < ram) throw new NoMatchError(`The flavor has ${flavor.ram} MiB of RAM, and the image needs ${ram}.`);
  const disk = Math.max(Number(image.min_disk ?? 0), Math.ceil((image.size ?? 0) / 2 ** 30));
  // A flavor with a disk of 0 takes the image's size.
  const room = volume ? volume.size : flavor.disk;
  if (typeof room !== "number" || room === 0 || room >= disk) return;
  throw new NoMatchError(
    `The ${volume ? "boot volume" : "flavor's disk"} has ${room} GB, and the image needs ${disk}.`,
  );
}

export function roomForImage(want: Body): Prerequisite[] {
  const boot = bootOf(want);
  const argument = want.flavor_id === undefined ? "flavor_name" : "flavor_id";
  if (!boot || !textOf(want[argument]) || !textOf(boot.imageId ?? boot.imageName)) return [];
  const value = JSON.stringify([want[argument], boot]);
  return [{ argument, value, madeBy: [], find: (cloud) => checkRoom(cloud, want, boot) }];
}
