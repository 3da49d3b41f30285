import { under } from "../../cloud/rest/collection.ts";
import { grant } from "../../kit/grant.ts";
import { linkedIds } from "../../kit/rest-listing.ts";
import { typeAccess } from "../../kit/type-access.ts";
import { ref, string } from "../../schema/field.ts";
import { managedVolumeTypes, qosAssociations, qosSpecs, volumeTypeProjects } from "./admin-api.ts";

export const volumeTypeAccess = grant("openstack_blockstorage_volume_type_access_v3", {
  doc: "Lets a project use a private volume type. It needs admin.",
  name: "volume type access",
  service: "volume",
  fields: {
    volume_type_id: ref(managedVolumeTypes, "The private volume type.").required().forceNew(),
    project_id: string("The project.").required().forceNew(),
  },
  idParts: ["volume_type_id", "project_id"],
  project: "project_id",
  ...typeAccess("volume_type_id", volumeTypeProjects),
});

export const qosAssociation = grant("openstack_blockstorage_qos_association_v3", {
  doc: "Applies a QoS to a volume type, which can have one. It needs admin.",
  name: "QoS association",
  service: "volume",
  fields: {
    qos_id: ref(qosSpecs, "The QoS.").required().forceNew(),
    volume_type_id: ref(managedVolumeTypes, "The volume type.").required().forceNew(),
  },
  idParts: ["qos_id", "volume_type_id"],
  all: async (op) =>
    (await linkedIds(op, qosAssociations)).map(([qos_id, volume_type_id]) => ({ qos_id, volume_type_id })),
  exists: async (cloud, { qos_id, volume_type_id }) =>
    (await cloud.list(under(qosAssociations, qos_id))).some(({ id }) => id === volume_type_id),
  // Cinder takes both changes as a GET.
  give: (cloud, { qos_id, volume_type_id: vol_type_id }) =>
    cloud.call(qosSpecs, [qos_id, "associate"], { query: { vol_type_id }, writes: true, repeatable: false }),
  revoke: (cloud, { qos_id, volume_type_id: vol_type_id }) =>
    cloud.call(qosSpecs, [qos_id, "disassociate"], { query: { vol_type_id }, writes: true }),
});
