import { CloudError } from "../../../../cloud/errors.ts";
import { under } from "../../../../cloud/rest/collection.ts";
import { apiVersion } from "../../../../kit/features.ts";
import { part } from "../../../../kit/part.ts";
import { isUnconfirmed } from "../../../../schema/imported.ts";
import type { Pending } from "../../../../schema/inferred.ts";
import type { UpdateOp } from "../../../../schema/operations.ts";
import { isKnown, isUnknown, UNKNOWN } from "../../../../schema/values.ts";
import { growVolume } from "../../../volume/actions.ts";
import { isServerBusy, type Server, servers, volumeAttachments } from "../../api.ts";
import { attachedDisks, deletesWithServer, matchDisks } from "./attached.ts";
import {
  type BlockDevice,
  blockDeviceFields,
  deviceBody,
  deviceProblem,
  isBootVolume,
  isVolume,
} from "./block-device.ts";
import { importedDisks, planImported, readImported } from "./imported.ts";

type Fields = typeof blockDeviceFields;
type PendingDevices = Pending<Fields>["block_device"];
type PendingDevice = Extract<PendingDevices, unknown[]>[number];

const FIXED = ["source_type", "uuid", "volume_type", "boot_index", "guest_format", "device_type", "disk_bus"] as const;

/** The unknown members that may well turn out the same: an image, and the first place in the boot order. */
function awaited(next: PendingDevice, last: BlockDevice | undefined): string[] {
  if (isUnknown(next)) return [];
  return [
    ...(next.source_type === "image" && next.uuid === UNKNOWN ? ["uuid"] : []),
    ...(next.boot_index === UNKNOWN && !last?.boot_index ? ["boot_index"] : []),
  ];
}

function changesInPlace(next: PendingDevice, last: BlockDevice | undefined): boolean {
  if (!last || isUnknown(next)) return false;
  const fixed = FIXED.filter((name) => !awaited(next, last).includes(name));
  if (fixed.some((name) => (next[name] || undefined) !== (last[name] || undefined))) return false;
  const destination = next.destination_type;
  if (destination !== last.destination_type && destination !== (isVolume(last) ? "volume" : "local")) return false;
  const size = next.volume_size;
  if (!isVolume(last)) return size === last.volume_size;
  // A ready-made volume has its own size, so a lower number here takes nothing away.
  return typeof size !== "number" || size >= (last.volume_size ?? 0) || last.source_type === "volume";
}

function changesDeletion(next: PendingDevice, last: BlockDevice | undefined): boolean {
  const wanted = isUnknown(next) ? undefined : next.delete_on_termination;
  return last !== undefined && isVolume(last) && typeof wanted === "boolean" && wanted !== last.delete_on_termination;
}

async function update({ cloud, id, want, prior, privateState, record }: UpdateOp<Fields>): Promise<void> {
  const server = await cloud.require(servers, id);
  const before = isUnconfirmed(privateState, "block_device") ? undefined : prior.block_device;
  const disks = matchDisks(before ?? want.block_device, await attachedDisks(cloud, server));
  // A read cannot tell which volume belongs to a block, so the state is recorded after each step.
  let inForce = before;
  const reached = (index: number, values: Partial<BlockDevice>): void => {
    inForce = inForce?.map((device, place) => (place === index ? { ...device, ...values } : device));
    if (inForce) record({ block_device: inForce });
  };
  for (const [index, device] of want.block_device.entries()) {
    const { volume_size, delete_on_termination } = device;
    const last = before?.[index];
    const unchanged = last?.volume_size === volume_size && last?.delete_on_termination === delete_on_termination;
    if (unchanged || !isVolume(device)) continue;
    const disk = disks[index];
    if (!disk) throw new CloudError(`None of the server's volumes can be told to be that of block_device[${index}].`);
    if (volume_size && volume_size > (disk.size ?? 0)) {
      await cloud.lock(servers, id, () => growVolume(cloud, disk.id, volume_size));
    }
    reached(index, { volume_size });
    if (deletesWithServer(server, disk.id) !== delete_on_termination) {
      const body = { volumeId: disk.id, delete_on_termination };
      await cloud.lock(servers, id, () =>
        cloud.deadline.retry(isServerBusy, () => cloud.update(under(volumeAttachments, id), disk.id, body)),
      );
    }
    reached(index, { delete_on_termination });
  }
  if (before) record({ block_device: want.block_device });
}

/** The block's volume, where the server's own row tells it. */
function evidentVolume(server: Server, device: BlockDevice): string | undefined {
  if (device.source_type === "volume") return device.uuid;
  const [only, ...others] = server["os-extended-volumes:volumes_attached"];
  return isBootVolume(device) && others.length === 0 ? only?.id : undefined;
}

export const disks = part(servers, {
  fields: blockDeviceFields,
  rules: { block_device: (want) => want.block_device.map(deviceProblem).find(Boolean) },
  plan(draft) {
    const { prior } = draft;
    if (!prior || !draft.changed("block_device")) return;
    const devices = draft.planned("block_device");
    if (isUnconfirmed(draft.privateState, "block_device") && isKnown<BlockDevice[]>(devices))
      return planImported(draft, devices);
    const inPlace =
      !isUnknown(devices) &&
      devices.length === prior.block_device.length &&
      devices.every((device, index) => changesInPlace(device, prior.block_device[index]));
    if (!inPlace) return draft.replace("block_device");
    if (devices.some((device, index) => changesDeletion(device, prior.block_device[index])))
      draft.needs("block_device", apiVersion("compute", "2.85"), "with a changed delete_on_termination");
    if (devices.some((device, index) => awaited(device, prior.block_device[index]).length > 0))
      draft.postpone("block_device");
  },
  createBody: ({ want: { block_device } }) =>
    block_device.length > 0 ? { block_device_mapping_v2: block_device.map(deviceBody) } : undefined,
  update,
  async read(server, op) {
    if (isUnconfirmed(op.privateState, "block_device")) return { block_device: await readImported(server, op) };
    importedDisks.set(op.privateState, undefined);
    const block_device = op.known.block_device.map((device) => ({
      ...device,
      delete_on_termination: deletesWithServer(server, evidentVolume(server, device)) ?? device.delete_on_termination,
    }));
    return { block_device };
  },
});
