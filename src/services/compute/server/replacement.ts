// What `converge` needs to know to replace a server, or to prune one.
import type { Imported, Replaceable } from "../../../schema/kind.ts";
import { elementsOf, membersOf } from "../../../schema/meaning.ts";
import { isBlank, type Value, type Values } from "../../../schema/values.ts";
import { volumes } from "../../volume/api.ts";
import { serversOf } from "../../volume/attachments.ts";
import { type BlockDevice, isVolume } from "./disks/block-device.ts";
import { importedDisks } from "./disks/imported.ts";
import { encoded } from "./guest.ts";
import { IMAGE_GONE } from "./image.ts";

/** Only a root volume that Nova made from an image holds no data. */
export function dataVolumes({ privateState }: Imported): string[] {
  return (importedDisks.get(privateState) ?? [])
    .filter(({ deletesWithServer, isRoot, unnamed, image }) => deletesWithServer && !(isRoot && unnamed && image))
    .map(({ id }) => id);
}

/** The blocks that are kept, without their unset members. An argument that is not declared stays null. */
function blocks(value: Value | undefined, pick: (block: Values) => Values | undefined): Value {
  if (!Array.isArray(value)) return value ?? null;
  const stated = (block: Values): Values => Object.fromEntries(Object.entries(block).filter(([, v]) => !isBlank(v)));
  return elementsOf(value)
    .map((block) => stated(pick(membersOf(block)) ?? {}))
    .filter((block) => !isBlank(block));
}

export const replaceable: Replaceable = {
  // A password is left out: it is short enough to be guessed from any fingerprint.
  inputs: (config) => ({
    user_data: typeof config.user_data === "string" ? encoded(config.user_data) : (config.user_data ?? null),
    personality: blocks(config.personality, (file) => file),
    image_name: config.image_id ? null : (config.image_name ?? null),
    config_drive: config.config_drive ?? null,
    availability_zone_hints: config.availability_zone_hints ?? null,
    // The cloud shows the group. The ids of other servers change with every roll.
    scheduler_hints: blocks(config.scheduler_hints, (hint) => ({
      ...hint,
      group: null,
      same_host: null,
      different_host: null,
    })),
    // The cloud shows the volumes, but not the disks on the host.
    block_device: blocks(config.block_device, (device) =>
      isVolume(device as BlockDevice) ? undefined : { ...device, delete_on_termination: null },
    ),
  }),
  shownInputs: ({ state }) => (state.image_name === IMAGE_GONE ? [] : ["image_name"]),
  alternatives: { image_id: "image_name", image_name: "image_id" },
  async released(cloud, { state, privateState }) {
    for (const { id, deletesWithServer } of importedDisks.get(privateState) ?? []) {
      if (deletesWithServer) continue;
      await cloud.watch(volumes, id, `the volume ${id} to be detached`, (volume) =>
        volume && (volume.status === "detaching" || serversOf(volume).includes(String(state.id))) ? undefined : true,
      );
    }
  },
};
