import { erasesItself } from "../../kit/erasures.ts";
import { plainBody } from "../../kit/plain.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { string } from "../../schema/field.ts";
import { volumes } from "./api.ts";
import { attachments } from "./attachments.ts";
import { deleteVolume } from "./delete-volume.ts";
import { claimMetadata, metadata } from "./metadata.ts";
import { hintsBody, origin, placement } from "./origin.ts";
import { volumeNeeds } from "./prerequisites.ts";
import { capacity, pinned, volumeType } from "./storage.ts";
import { volumeUsage } from "./usage.ts";

const fields = { name: string("Its name."), description: string("Its description."), ...pinned };
const sent = { ...fields, ...origin.fields, ...metadata.fields, volume_type: volumeType.fields.volume_type };

export const volume = restResource("openstack_blockstorage_volume_v3", volumes, {
  doc: "A disk. It is detached before it is deleted, and one that has snapshots is not deleted.",
  usage: volumeUsage,
  erases: erasesItself("the volume"),
  fields,
  prerequisites: (planned) => [
    ...volumeNeeds.image("image_id", planned.image_id),
    ...volumeNeeds.snapshot("snapshot_id", planned.snapshot_id),
    ...volumeNeeds.volume("source_vol_id", planned.source_vol_id),
    ...volumeNeeds.backup("backup_id", planned.backup_id),
    ...volumeNeeds.type("volume_type", planned.volume_type),
    ...volumeNeeds.zone("availability_zone", planned.availability_zone),
  ],
  ready: ["available", "in-use"],
  timeouts: { create: "10m", delete: "10m" },
})
  .with(origin)
  .with(placement)
  .with(attachments)
  .with(metadata)
  .with(capacity)
  .with(volumeType)
  .override(() => ({
    async create({ cloud, want, privateState }) {
      claimMetadata(privateState, want.metadata);
      const body = { ...plainBody(sent, want), size: want.size };
      return (await cloud.create(volumes, body, { wrap: (volume) => ({ volume, ...hintsBody(want) }) })).id;
    },
    delete: ({ cloud, id }) => deleteVolume(cloud, id),
  }));
