import { byId, byNameOrId, requirement } from "../../kit/prerequisites.ts";
import { findOne } from "../../kit/search.ts";
import { availabilityZones } from "../../kit/zones.ts";
import { images, nameFilter } from "../image/api.ts";
import { backups, snapshots, volumes, volumeTypes } from "./api.ts";

export const IMAGE_MAKERS = ["images_image_v2", "images_image_access_v2", "images_image_access_accept_v2"];

/** What a new volume can be made from or with. */
export const volumeNeeds = {
  // Cinder takes an image's name in place of its id.
  image: requirement(IMAGE_MAKERS, (cloud, name) =>
    /^[0-9a-f-]{32,36}$/i.test(name)
      ? byId(images)(cloud, name)
      : findOne(cloud, images, { name }, { name: nameFilter(name) }),
  ),
  snapshot: requirement(["blockstorage_snapshot_v3"], byId(snapshots)),
  backup: requirement(["blockstorage_backup_v3"], byId(backups)),
  volume: requirement(["blockstorage_volume_v3"], byId(volumes)),
  type: requirement(
    ["blockstorage_volume_type_v3", "blockstorage_volume_type_access_v3"],
    byNameOrId(volumeTypes, { is_public: "None" }),
  ),
  zone: requirement([], byNameOrId(availabilityZones("volume"))),
};
