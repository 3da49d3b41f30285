import type { Cloud } from "../../cloud/cloud.ts";
import type { Body } from "../../cloud/rest/collection.ts";
import { under } from "../../cloud/rest/collection.ts";
import { grant } from "../../kit/grant.ts";
import { linkedIds } from "../../kit/rest-listing.ts";
import { ref, string } from "../../schema/field.ts";
import { managedVolumeTypes, qosAssociations, qosSpecs, volumeTypeProjects } from "./admin-api.ts";

const act = (cloud: Cloud, typeId: string, body: Body): Promise<unknown> =>
  cloud.call(managedVolumeTypes, [typeId, "action"], { method: "POST", body });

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
  all: async (op) =>
    (await linkedIds(op, volumeTypeProjects)).map(([volume_type_id, project_id]) => ({ volume_type_id, project_id })),
  exists: async (cloud, { volume_type_id, project_id }) =>
    (await cloud.list(under(volumeTypeProjects, volume_type_id))).some(({ id }) => id === project_id),
  give: (cloud, ends) => act(cloud, ends.volume_type_id, { addProjectAccess: { project: ends.project_id } }),
  revoke: (cloud, ends) => act(cloud, ends.volume_type_id, { removeProjectAccess: { project: ends.project_id } }),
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
