// The `block_device_mapping_v2` of a create request.
import { ApiError } from "../core/errors.ts";
import type { Call } from "./call.ts";
import * as check from "./checks.ts";
import { addDisk, connect, freeDevice, ROOT_DEVICE, reserveVolume } from "./disks.ts";
import { refusal } from "./errors.ts";
import type { Disk, Flavor } from "./state.ts";

export const blockDevice = check.shape(
  {},
  {
    source_type: check.oneOf("volume", "image", "snapshot", "blank"),
    destination_type: check.oneOf("local", "volume"),
    uuid: check.matching(/^[\w.-]{1,255}$/),
    boot_index: check.nullable(check.integer(Number.NEGATIVE_INFINITY)),
    volume_size: check.integer(1),
    delete_on_termination: check.bool,
    device_name: check.device,
    device_type: check.text,
    disk_bus: check.text,
    guest_format: check.text,
    no_device: check.anything,
    tag: check.since(42, check.tag),
    volume_type: check.since(67, check.nullable(check.text)),
  },
);

type Mapping = ReturnType<typeof blockDevice>;

interface DiskPlan {
  volumes: (Mapping & { device: string })[];
  localDevices: string[];
}

const invalid = (reason: string): Error => refusal(400, `Block Device Mapping is Invalid: ${reason}`);

/** `diskSize` is the root disk's, in GiB; a flavor's 0 means as large as the image. */
export function bootableImage({ db, caller }: Call, id: string, flavor: Flavor, diskSize = flavor.disk): void {
  const image = db.images.find(id, caller);
  if (!image) throw refusal(400, `Image ${id} could not be found.`);
  if (image.status !== "active") throw refusal(400, `Image ${id} is not active.`);
  if (image.min_ram > flavor.ram) throw refusal(400, "Flavor's memory is too small for requested image.");
  if (diskSize > 0 && image.min_disk > diskSize) {
    throw refusal(400, "The root disk is smaller than the minimum size specified in image metadata.");
  }
  if (diskSize === 0 && !caller.admin) {
    throw refusal(403, "Only volume-backed servers are allowed for flavors with zero disk.");
  }
}

function onVolume({ source_type, destination_type }: Mapping): boolean {
  return destination_type ? destination_type === "volume" : source_type === "volume" || source_type === "snapshot";
}

function checkMapping(mapping: Mapping, imageRef: string): void {
  const { source_type, uuid, volume_size, volume_type, boot_index } = mapping;
  if (!source_type) throw invalid("Invalid source_type field.");
  if (source_type === "blank" ? uuid : !uuid) throw invalid(uuid ? "Invalid device UUID." : "Missing device UUID.");
  if (volume_type && (source_type === "volume" || !onVolume(mapping))) {
    throw invalid("Specifying a volume_type is only supported for a volume that Nova creates.");
  }
  if (onVolume(mapping)) {
    if (!volume_size && (source_type === "image" || source_type === "blank")) {
      throw invalid(`A volume with source_type '${source_type}' needs to have a non-zero size specified.`);
    }
  } else if (source_type !== "blank" && (uuid !== imageRef || boot_index !== 0)) {
    throw invalid("Mapping image to local is not supported.");
  }
}

function checkLocalDisks(blanks: Mapping[], flavor: Flavor): void {
  const swaps = blanks.filter(({ guest_format }) => guest_format === "swap");
  const total = (disks: Mapping[]): number => disks.reduce((sum, disk) => sum + (disk.volume_size ?? 0), 0);
  if (swaps.length > 1) throw invalid("More than one swap drive requested.");
  if (total(swaps) > flavor.swap) throw refusal(400, "Swap drive requested is larger than instance type allows.");
  if (total(blanks) - total(swaps) > flavor.ephemeral) {
    throw refusal(400, "Ephemeral disks requested are larger than the instance type allows.");
  }
}

export function planDisks(call: Call, given: Mapping[], imageRef: string, flavor: Flavor): DiskPlan {
  if (!imageRef && given.length === 0) throw refusal(400, "Missing imageRef attribute");
  const mappings = given.filter(({ no_device }) => !no_device);
  for (const mapping of mappings) checkMapping(mapping, imageRef);
  const root = mappings.find(({ boot_index }) => boot_index === 0);
  const order = mappings.map(({ boot_index }) => boot_index ?? -1).filter((index) => index >= 0);
  const sequence = [...(imageRef && !root ? [0] : []), ...order].sort((a, b) => a - b);
  if (sequence.length === 0 || sequence.some((index, place) => index !== place)) {
    throw invalid("Boot sequence for the instance and image/block device mapping combination is not valid.");
  }
  const rootVolume = root && onVolume(root) ? root : undefined;
  const image = imageRef || (rootVolume?.source_type === "image" && rootVolume.uuid);
  if (image) bootableImage(call, image, flavor, rootVolume && (rootVolume.volume_size ?? Number.POSITIVE_INFINITY));
  const blanks = mappings.filter((mapping) => mapping.source_type === "blank" && !onVolume(mapping));
  checkLocalDisks(blanks, flavor);

  const taken: string[] = [];
  const take = (): string => String(taken[taken.push(freeDevice(taken)) - 1]);
  const localDevices = (blanks.length > 0 ? blanks : [flavor.ephemeral, flavor.swap].filter(Boolean)).map(take);
  const volumes = mappings.filter(onVolume).map((each) => ({ ...each, device: each === root ? ROOT_DEVICE : take() }));
  return { volumes, localDevices };
}

function claimVolume(call: Call, { source_type, uuid = "", volume_size, volume_type }: Mapping): string {
  const { db, caller } = call;
  if (source_type === "volume") {
    if (!db.volumes.find(uuid, caller)) throw invalid(`failed to get volume ${uuid}.`);
    reserveVolume(call, uuid, 400);
    return uuid;
  }
  const source = source_type === "image" ? { imageRef: uuid } : source_type === "snapshot" && { snapshot_id: uuid };
  const { id } = db.volumes.create({ name: "", size: volume_size, volume_type, ...source }, caller);
  db.volumes.reserve(id);
  return id;
}

interface NewDisks {
  attach(): void;
  /** Cinder's refusal of a volume that does not fit its quota. It fails the build, and not the request. */
  overQuota?: string;
}

/** Makes and reserves the volumes. */
export function createDisks(call: Call, server_id: string, plan: DiskPlan): NewDisks {
  const disks: Disk[] = [];
  let overQuota: string | undefined;
  for (const mapping of plan.volumes) {
    const { device, tag = null, delete_on_termination = false } = mapping;
    if (overQuota && mapping.source_type !== "volume") continue;
    try {
      const volume_id = claimVolume(call, mapping);
      disks.push(addDisk(call.db, { server_id, volume_id, device, tag, delete_on_termination }));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.status !== 413) throw refusal(400, error.message);
      overQuota = error.message;
    }
  }
  return {
    overQuota,
    attach(): void {
      for (const disk of disks) connect(call.db, disk);
    },
  };
}
