import type { Body } from "../../../../cloud/rest/collection.ts";
import { apiVersion } from "../../../../kit/features.ts";
import { block, bool, int, string } from "../../../../schema/field.ts";
import type { State } from "../../../../schema/inferred.ts";

const deviceFields = {
  source_type: string("What the disk starts as.").oneOf("blank", "image", "snapshot", "volume").required(),
  uuid: string("Id of the image, snapshot or volume."),
  destination_type: string("Whether the disk is a volume or lies on the host.").oneOf("local", "volume"),
  volume_size: int("Size in GB. A volume grows in place.").whenEmpty({ zero: "unset" }),
  volume_type: string("Type of the volume to create.").needs(apiVersion("compute", "2.67")),
  boot_index: int("Position in the boot order: 0, the default, for the root disk, and -1 for a disk not to boot."),
  delete_on_termination: bool("Delete the volume with the server. It changes in place.").default(false),
  guest_format: string("File system for a blank local disk, such as `ext4` or `swap`."),
  device_type: string("Kind of device, such as `disk` or `cdrom`."),
  disk_bus: string("Bus, such as `virtio` or `scsi`."),
  multiattach: bool("Whether the volume is one that several servers can share.")
    .needs(apiVersion("compute", "2.60"))
    .default(false),
};
export type BlockDevice = State<typeof deviceFields>;

export const blockDeviceFields = {
  block_device: block(
    "Disks that the server starts with. A change replaces the server, unless it is said to be made in place.",
    deviceFields,
  )
    .list()
    .partlyRead()
    .forceNewUpstream(),
};

export function isVolume({ destination_type, source_type }: BlockDevice): boolean {
  return destination_type ? destination_type === "volume" : ["volume", "snapshot"].includes(source_type);
}

export function isBootVolume(device: BlockDevice): boolean {
  return isVolume(device) && !device.boot_index;
}

export function isLocalImage(device: BlockDevice): boolean {
  return device.source_type === "image" && !isVolume(device);
}

export function deviceProblem(device: BlockDevice): string | undefined {
  const { source_type: source } = device;
  if (source !== "blank" && !device.uuid) return `needs a uuid when source_type is "${source}"`;
  const needsSize = source === "blank" || (source === "image" && isVolume(device));
  return needsSize && !device.volume_size ? `needs a volume_size to make a disk from "${source}"` : undefined;
}

export function deviceBody(device: BlockDevice): Body {
  const { multiattach: _, boot_index = 0, ...sent } = device;
  return { ...sent, boot_index, destination_type: isVolume(device) ? "volume" : "local" };
}

export function deviceMicroversion({ volume_type, multiattach }: BlockDevice): string | undefined {
  return volume_type ? "2.67" : multiattach ? "2.60" : undefined;
}
