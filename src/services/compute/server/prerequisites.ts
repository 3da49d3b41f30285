// What a new server needs. Each is looked up as the create would look it up.

import { byId, byNameOrId, requirement } from "../../../kit/prerequisites.ts";
import { availabilityZones } from "../../../kit/zones.ts";
import { blocksOf, elementsOf } from "../../../schema/meaning.ts";
import type { Prerequisite } from "../../../schema/operations.ts";
import type { Values } from "../../../schema/values.ts";
import { images } from "../../image/api.ts";
import { IMAGE_MAKERS, volumeNeeds } from "../../volume/prerequisites.ts";
import { flavors, serverGroups } from "../api.ts";
import { requireKeypair } from "../keypair.ts";
import { type BlockDevice, isBootVolume } from "./disks/block-device.ts";
import { flavorNamed } from "./flavor.ts";
import { imageNamed } from "./image.ts";
import { hasNeutron, resolve } from "./nics/directory.ts";
import { groupIds } from "./nics/groups.ts";
import { zoneOf } from "./placement.ts";
import { roomForImage } from "./room-for-image.ts";

const FLAVOR_MAKERS = ["compute_flavor_v2", "compute_flavor_access_v2"];
const NETWORK_MAKERS = ["networking_network_v2", "networking_rbac_policy_v2"];

const needs = {
  imageId: requirement(IMAGE_MAKERS, byId(images)),
  imageName: requirement(IMAGE_MAKERS, imageNamed),
  flavorId: requirement(FLAVOR_MAKERS, byId(flavors)),
  flavorName: requirement(FLAVOR_MAKERS, flavorNamed),
  keyPair: requirement(["compute_keypair_v2"], requireKeypair),
  port: requirement(["networking_port_v2"], (cloud, port) => resolve(cloud, { port })),
  networkId: requirement(NETWORK_MAKERS, (cloud, uuid) => resolve(cloud, { uuid })),
  networkName: requirement(NETWORK_MAKERS, (cloud, name) => resolve(cloud, { name })),
  group: requirement(
    ["networking_secgroup_v2", "networking_rbac_policy_v2"],
    async (cloud, name) => (await hasNeutron(cloud)) && groupIds(cloud, [name]),
  ),
  serverGroup: requirement(["compute_servergroup_v2"], byId(serverGroups)),
  zone: requirement(["compute_aggregate_v2"], byNameOrId(availabilityZones("compute"))),
};

const SOURCES = new Map([
  ["image", needs.imageId],
  ["snapshot", volumeNeeds.snapshot],
  ["volume", volumeNeeds.volume],
]);

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

function nicNeeds({ port, uuid, name }: Values): Prerequisite[] {
  if (isText(port)) return needs.port("network", port);
  return isText(uuid) ? needs.networkId("network", uuid) : needs.networkName("network", name);
}

export function serverPrerequisites(want: Readonly<Record<string, unknown>>): Prerequisite[] {
  const { image_id, image_name, flavor_id, flavor_name, availability_zone, availability_zone_hints } = want;
  const devices = blocksOf(want.block_device);
  const image = isText(image_id) ? needs.imageId("image_id", image_id) : needs.imageName("image_name", image_name);
  const zone = (argument: string, text: unknown): Prerequisite[] => needs.zone(argument, isText(text) && zoneOf(text));
  return [
    ...(devices.some((device) => isBootVolume(device as BlockDevice)) ? [] : image),
    ...(isText(flavor_id) ? needs.flavorId("flavor_id", flavor_id) : needs.flavorName("flavor_name", flavor_name)),
    ...roomForImage(want),
    ...needs.keyPair("key_pair", want.key_pair),
    ...blocksOf(want.network).flatMap(nicNeeds),
    ...elementsOf(want.security_groups).flatMap((name) => needs.group("security_groups", name)),
    ...blocksOf(want.scheduler_hints).flatMap(({ group }) => needs.serverGroup("scheduler_hints", group)),
    ...devices.flatMap(({ source_type, uuid }) => SOURCES.get(String(source_type))?.("block_device", uuid) ?? []),
    ...devices.flatMap(({ volume_type }) => volumeNeeds.type("block_device", volume_type)),
    ...zone("availability_zone", availability_zone),
    ...zone("availability_zone_hints", availability_zone_hints),
  ];
}
