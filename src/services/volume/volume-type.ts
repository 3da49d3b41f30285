import { writeExtraSpecs } from "../../kit/extra-specs.ts";
import { lookup } from "../../kit/lookup.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { unremovableKey } from "../../kit/url-keys.ts";
import { bool, string } from "../../schema/field.ts";
import { isBlank } from "../../schema/values.ts";
import { managedVolumeTypes } from "./admin-api.ts";

const visibility = part(managedVolumeTypes, {
  fields: { is_public: bool("Whether every project may use it.").auto() },
  // Cinder's own default is public, and a create takes another key than an update.
  createBody: ({ want }) => ({ "os-volume-type-access:is_public": want.is_public ?? false }),
  updateBody: ({ want }) => ({ is_public: want.is_public }),
  read: ({ is_public }) => ({ is_public }),
});

const extraSpecs = part(managedVolumeTypes, {
  fields: {
    extra_specs: string("All its hints for the scheduler and back end. `{}` removes them; omitting it keeps them.")
      .map()
      .check(unremovableKey)
      .auto()
      .whenEmpty({ zero: "clears" }),
  },
  createBody: ({ want: { extra_specs } }) => (isBlank(extra_specs) ? undefined : { extra_specs }),
  update: ({ cloud, id, want, prior }) =>
    writeExtraSpecs(cloud, managedVolumeTypes, [id, "extra_specs"], prior.extra_specs, want.extra_specs),
  read: ({ extra_specs }) => ({ extra_specs }),
});

export const volumeType = restResource("openstack_blockstorage_volume_type_v3", managedVolumeTypes, {
  doc: "A kind of volume. Managing one needs admin, and it is private unless `is_public` is true.",
  fields: {
    name: string("Its name.").required(),
    description: string('Its description. `""` removes it; omitting it keeps it.').auto().whenEmpty({ zero: "clears" }),
  },
})
  .with(visibility)
  .with(extraSpecs);

export const volumeTypeLookup = lookup(volumeType, {
  doc: "Finds one volume type. Only an administrator finds private types of other projects, and sees all `extra_specs`.",
  filters: ["name", "is_public"],
  outputs: ["name", "description", "is_public", "extra_specs"],
  fields: { qos_specs_id: string("Its QoS, which only an administrator sees.").computed() },
  query: () => ({ ...managedVolumeTypes.listQuery }),
});
