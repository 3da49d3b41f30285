// What a server takes from the quotas of Nova, Neutron and Cinder, and which disks go with it.
import type { Cloud } from "../../../cloud/cloud.ts";
import type { Row } from "../../../cloud/rest/collection.ts";
import { amountOf, inParent, one, sizeOf, unknownUse } from "../../../kit/usage.ts";
import type { Erasure } from "../../../schema/definition.ts";
import { blocksOf, elementsOf } from "../../../schema/meaning.ts";
import type { Usage, UsageOp, Use } from "../../../schema/usage.ts";
import { isUnknown, textOf, type Values } from "../../../schema/values.ts";
import { ports } from "../../network/api.ts";
import { quotas as networkQuotas } from "../../network/usage.ts";
import { snapshots, type Volume, volumes } from "../../volume/api.ts";
import { storedVolumeUses, typeOfSource, unknownVolumes, volumeUses } from "../../volume/usage.ts";
import { servers } from "../api.ts";
import { quotas } from "../usage.ts";
import { type BlockDevice, isVolume } from "./disks/block-device.ts";
import { flavorOf } from "./flavor.ts";
import { hasNeutron } from "./nics/directory.ts";

async function flavorUses({ cloud, values }: UsageOp): Promise<Use[]> {
  const flavor = await flavorOf(cloud, values);
  if (!flavor) return [quotas.cores, quotas.ram].map((quota) => unknownUse(quota, "its flavor is not known"));
  return [
    { quota: quotas.cores, amount: flavor.vcpus },
    { quota: quotas.ram, amount: flavor.ram },
  ];
}

function groupUses(op: UsageOp): Use[] {
  const groups = blocksOf(op.values.scheduler_hints).flatMap(({ group }) => group ?? []);
  const use = { quota: quotas.groupMembers, amount: 1 };
  return groups.map((group) => inParent(op, use, group, "openstack_compute_servergroup_v2"));
}

/** Nova deletes the ports that it has made, which are nameless. It leaves those that it was given. */
export async function isNovasPort({ cloud, manages }: UsageOp, id: string): Promise<boolean> {
  if (manages(id)) return false;
  const port = await cloud.fetch(ports, id);
  return port !== undefined && !port.name && port.device_owner?.startsWith("compute:") === true;
}

async function nicUses(op: UsageOp, { port, uuid, name }: Values): Promise<Use[]> {
  const quota = networkQuotas.port;
  if (typeof port === "string") return (await isNovasPort(op, port)) ? [{ quota, amount: 1, id: port }] : [];
  // A saved plan does not tell which members a dynamic block sets, so all that are computed are unknown there.
  if (port !== undefined && !isUnknown(name) && !isUnknown(uuid)) return [];
  const isOpen = [port, uuid, name].every(isUnknown) && !op.lacks("openstack_networking_port");
  const doubt = { reason: "the plan does not tell whether a NIC has a ready-made port", most: 1 };
  return [isOpen ? { quota, amount: 0, doubt } : { quota, amount: 1 }];
}

async function portUses(op: UsageOp): Promise<Use[]> {
  const { network, network_mode } = op.values;
  if (!(await hasNeutron(op.cloud))) return [];
  if (isUnknown(network) || elementsOf(network).some(isUnknown))
    return [unknownUse(networkQuotas.port, "its NICs are not known yet")];
  if (blocksOf(network).length > 0) return (await Promise.all(blocksOf(network).map((nic) => nicUses(op, nic)))).flat();
  if (op.event !== "create" || String(network_mode).toLowerCase() === "none") return [];
  return [{ quota: networkQuotas.port, amount: 0, doubt: { reason: "Nova chooses its network", most: 1 } }];
}

async function deviceUses({ cloud, event }: UsageOp, device: Values): Promise<Use[]> {
  const { source_type, destination_type, uuid, volume_size, volume_type } = device;
  if (isUnknown(source_type) || isUnknown(destination_type)) return unknownVolumes("its disks are not known yet");
  if (!isVolume(device as BlockDevice) || (source_type === "volume" && event === "create")) return [];
  const collection = source_type === "snapshot" ? snapshots : source_type === "volume" ? volumes : undefined;
  if (!collection) return volumeUses(cloud, volume_size, volume_type);
  const source = textOf(uuid) ? await cloud.require<Row>(collection, String(uuid)) : undefined;
  const size = source ? Math.max(Number(source.size), Number(volume_size) || 0) : volume_size;
  return volumeUses(cloud, size, volume_type ?? (await typeOfSource(cloud, source)));
}

/** The state does not hold the ids of a server's own volumes. */
async function volumesDeletedWith(cloud: Cloud, { id, block_device }: Values): Promise<Volume[]> {
  const server = await cloud.get(servers, String(id));
  const isAsked = blocksOf(block_device).some((device) => device.delete_on_termination);
  const deletedWithServer = server?.["os-extended-volumes:volumes_attached"].filter(
    (each) => each.delete_on_termination ?? isAsked,
  );
  return (await Promise.all((deletedWithServer ?? []).map((each) => cloud.fetch(volumes, each.id)))).flatMap(
    (each) => each ?? [],
  );
}

async function diskUses(op: UsageOp): Promise<Use[]> {
  const { cloud, values, event } = op;
  if (event === "delete") return (await volumesDeletedWith(cloud, values)).flatMap(storedVolumeUses);
  const devices = values.block_device;
  if (isUnknown(devices) || elementsOf(devices).some(isUnknown)) return unknownVolumes("its disks are not known yet");
  return (await Promise.all(blocksOf(devices).map((device) => deviceUses(op, device)))).flat();
}

export const serverUsage: Usage[] = [
  one(quotas.instances),
  { dependsOn: ["flavor_id", "flavor_name"], count: flavorUses },
  { dependsOn: ["metadata"], count: ({ values }) => [amountOf(quotas.metadata, sizeOf(values.metadata), "metadata")] },
  { count: groupUses },
  { dependsOn: ["network"], count: portUses },
  { dependsOn: ["block_device"], count: diskUses },
];

export async function serverErasures(cloud: Cloud, before: Values, after?: Values): Promise<Erasure[]> {
  const hasRootDisk = (await cloud.get(servers, String(before.id)))?.image !== undefined;
  const root = hasRootDisk ? [{ what: "the root disk of the server", id: String(before.id) }] : [];
  if (after) {
    const changes = (name: string): boolean => JSON.stringify(after[name]) !== JSON.stringify(before[name]);
    return after.rebuild_on_image_change && ["image_id", "image_name", "personality"].some(changes) ? root : [];
  }
  const attached = await volumesDeletedWith(cloud, before);
  return [...root, ...attached.map(({ id, size }) => ({ what: "the volume", id, sizeGb: size }))];
}
