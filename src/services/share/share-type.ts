import { writeExtraSpecs } from "../../kit/extra-specs.ts";
import { apiVersion } from "../../kit/features.ts";
import { grant } from "../../kit/grant.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { typeAccess } from "../../kit/type-access.ts";
import { unremovableKey } from "../../kit/url-keys.ts";
import { bool, ref, string } from "../../schema/field.ts";
import { managedShareTypes, shareTypeProjects } from "./api.ts";
import { description, name } from "./fields.ts";

const HAS_SERVERS = "driver_handles_share_servers";

const zonesIn = (list: string | undefined): string | undefined => list?.trim().replace(/\s*,\s*/g, ",");

const extraSpecs = part(managedShareTypes, {
  fields: {
    extra_specs: string(`All its hints for the scheduler and back end. \`${HAS_SERVERS}\` is required.`)
      .map()
      .check(unremovableKey)
      .check((specs) => (Object.hasOwn(specs, HAS_SERVERS) ? undefined : `must have the key ${HAS_SERVERS}`))
      .required(),
  },
  createBody: ({ want }) => ({ extra_specs: want.extra_specs }),
  update: ({ cloud, id, want, prior }) =>
    writeExtraSpecs(cloud, managedShareTypes, [id, "extra_specs"], prior.extra_specs, want.extra_specs),
  read({ extra_specs }, { known }) {
    // Manila drops the blanks in this list.
    const availability_zones = known.extra_specs.availability_zones;
    const isSame = availability_zones && zonesIn(availability_zones) === extra_specs.availability_zones;
    return { extra_specs: isSame ? { ...extra_specs, availability_zones } : extra_specs };
  },
});

export const shareType = restResource("openstack_sharedfilesystem_sharetype_v2", managedShareTypes, {
  doc: "A kind of share. Managing one needs admin, and it is private unless `is_public` is true.",
  needs: apiVersion("share", "2.50"),
  fields: {
    name: name.required(),
    description,
    is_public: bool("Whether every project may use it.").api("share_type_access:is_public").default(false),
  },
}).with(extraSpecs);

export const shareTypeAccess = grant("openstack_sharedfilesystem_sharetype_access_v2", {
  doc: "Lets a project use a private share type. It needs admin.",
  name: "share type access",
  service: "share",
  fields: {
    share_type_id: ref(managedShareTypes, "The private share type.").required().forceNew(),
    project_id: string("The project.").required().forceNew(),
  },
  idParts: ["share_type_id", "project_id"],
  project: "project_id",
  ...typeAccess("share_type_id", shareTypeProjects),
});
