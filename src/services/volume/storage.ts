import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError, unlessHidden } from "../../cloud/errors.ts";
import { apiVersion } from "../../kit/features.ts";
import { part } from "../../kit/part.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { bool, int, string } from "../../schema/field.ts";
import { namesOf } from "../../schema/inferred.ts";
import { NOT_READ } from "../../schema/values.ts";
import { actOnVolume, growVolume, restingVolume } from "./actions.ts";
import { type Volume, volumes, volumeTypes } from "./api.ts";
import { attachments, serversOf, whileServersRest } from "./attachments.ts";
import { origin, placement } from "./origin.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const NEEDS_ONLINE_RESIZE = "Set enable_online_resize = true, or detach the volume first.";

export const pinned = {
  availability_zone: string("Its availability zone.").auto().forceNew(),
  consistency_group_id: string("The consistency group to join.").api("consistencygroup_id").notReadBack().forceNew(),
  source_replica: string("The volume to replicate. Current releases of Cinder ignore it.").notReadBack().forceNew(),
};
const replacing = { ...pinned, ...origin.fields, ...placement.fields, region: string("") };

export const capacity = part(volumes, {
  fields: {
    size: int("Its size in GB. It can grow in place, and never shrink.")
      .required()
      .check((size) => (size > 0 ? undefined : "must be at least 1")),
    enable_online_resize: bool("Allows it to grow while it is attached. That needs microversion 3.42.").notReadBack(),
  },
  uses: { ...attachments.fields, ...replacing },
  plan(draft) {
    const { prior, config } = draft;
    const size = draft.planned("size");
    if (!prior || typeof size !== "number") return;
    if (draft.changed(...namesOf(replacing))) return;
    if (size < prior.size) {
      const advice = `Set it to ${prior.size} or more, or taint the volume to replace it and lose its data.`;
      draft.refuse("size", `cannot shrink from ${prior.size} to ${size} GB. ${advice}`);
    } else if (size > prior.size && prior.attachment.length > 0 && !config.enable_online_resize) {
      draft.refuse("size", `cannot grow while the volume is attached. ${NEEDS_ONLINE_RESIZE}`);
    } else if (size > prior.size && prior.attachment.length > 0) {
      draft.needs("size", apiVersion("volume", "3.42"), "that grows while the volume is attached");
    }
  },
  async update({ cloud, id, want, changed }) {
    if (!changed("size")) return;
    const volume = await restingVolume(cloud, id);
    if (volume.status === "in-use" && !want.enable_online_resize) {
      throw new CloudError(`The volume was attached after the plan was made. ${NEEDS_ONLINE_RESIZE}`);
    }
    await whileServersRest(cloud, serversOf(volume), () => growVolume(cloud, id, want.size));
  },
  read: ({ size }) => ({ size, enable_online_resize: NOT_READ }),
});

/** Cinder takes a type's name or id, and answers with the name. */
async function hasType(cloud: Cloud, volume: Volume, nameOrId: string): Promise<boolean> {
  if (volume.volume_type === nameOrId) return true;
  if (!UUID.test(nameOrId)) return false;
  const type = await cloud.once(`volume type ${nameOrId}`, () => unlessHidden(cloud.fetch(volumeTypes, nameOrId)));
  return type?.name === volume.volume_type;
}

export const volumeType = part(volumes, {
  fields: {
    volume_type: string("Its type, by name or id. A change retypes it in place.").auto(),
    volume_retype_policy: string("Whether a retype may move the data to another back end.")
      .canonical(lowerCase)
      .oneOfAnyCase("never", "on-demand")
      .default("never")
      .notReadBack(),
  },
  async update({ cloud, id, want: { volume_type, volume_retype_policy }, changed }) {
    if (!volume_type || !changed("volume_type")) return;
    const volume = await restingVolume(cloud, id);
    if (await hasType(cloud, volume, volume_type)) return;
    const migration_policy = lowerCase(volume_retype_policy);
    await whileServersRest(cloud, serversOf(volume), async () => {
      const body = { "os-retype": { new_type: volume_type, migration_policy } };
      const retyped = await actOnVolume(cloud, id, async (now) =>
        (await hasType(cloud, now, volume_type)) ? undefined : { body },
      );
      if (await hasType(cloud, retyped, volume_type)) return;
      const advice =
        migration_policy === "never" ? ' If its data must move, set volume_retype_policy = "on-demand".' : "";
      throw new CloudError(
        `Cinder accepted the retype, but the volume still has the type ${retyped.volume_type}.${advice}`,
      );
    });
  },
  async read(volume, { cloud, known: { volume_type } }) {
    const asKnown = volume_type !== undefined && (await hasType(cloud, volume, volume_type));
    return { volume_type: asKnown ? volume_type : volume.volume_type, volume_retype_policy: NOT_READ };
  },
});
