// What administrators manage in Cinder, Nova and Glance.
import type { Http, Json } from "../http.ts";
import type { Exceptions, Requests } from "./object-type.ts";

/** Limits stay on destroy, so there is no object whose absence could be checked. */
const quota: Requests = {
  fetch: async () => undefined,
  remove: (http, { project_id }) => http.delete(`os-quota-sets/${project_id}`),
};

const attachmentId = ({ id }: Json): string => id.split("/")[1];

export const volumeAdmin: Exceptions = {
  openstack_blockstorage_volume_type_access_v3: {
    fetch: async (http, { volume_type_id, project_id }) =>
      (await http.find(`types/${volume_type_id}/os-volume-type-access`))?.volume_type_access.find(
        (each: Json) => each.project_id === project_id,
      ),
    remove: (http, { volume_type_id, project_id }) =>
      http.post(`types/${volume_type_id}/action`, { removeProjectAccess: { project: project_id } }),
  },
  openstack_blockstorage_volume_type_encryption_v3: {
    async fetch(http, { id }) {
      const found = await http.find(`types/${id}/encryption`);
      return found?.encryption_id ? found : undefined;
    },
    remove: (http, { id }) => http.delete(`types/${id}/encryption/provider`),
  },
  openstack_blockstorage_qos_v3: {
    remove: (http, { id }) => http.delete(`qos-specs/${id}?force=true`),
  },
  openstack_blockstorage_qos_association_v3: {
    fetch: async (http, { qos_id, volume_type_id }) =>
      (await http.find(`qos-specs/${qos_id}/associations`))?.qos_associations.find(
        (each: Json) => each.id === volume_type_id,
      ),
    remove: (http, { qos_id, volume_type_id }) =>
      http.get(`qos-specs/${qos_id}/disassociate?vol_type_id=${volume_type_id}`),
  },
  openstack_blockstorage_volume_attach_v3: {
    fetch: async (http, state) =>
      (await http.find(`volumes/${state.volume_id}`))?.volume.attachments.find(
        (each: Json) => each.attachment_id === attachmentId(state),
      ),
    remove: (http, state) =>
      http.post(`volumes/${state.volume_id}/action`, { "os-detach": { attachment_id: attachmentId(state) } }),
  },
  openstack_blockstorage_quotaset_v3: quota,
};

/** Placement refuses when another test's server comes or goes on the host at that moment. */
async function removeHost(http: Http, path: string, host: string): Promise<void> {
  await http.post(`${path}/action`, { remove_host: { host } }).catch((error: Error) => {
    if (!/conflict was encountered/i.test(error.message)) throw error;
    return removeHost(http, path, host);
  });
}

export const computeAdmin: Exceptions = {
  openstack_compute_aggregate_v2: {
    async remove(http, { id }) {
      const path = `os-aggregates/${id}`;
      const hosts = (await http.find(path))?.aggregate.hosts ?? [];
      for (const host of hosts) await removeHost(http, path, host);
      await http.delete(path);
    },
  },
  openstack_compute_flavor_access_v2: {
    fetch: async (http, { flavor_id, tenant_id }) =>
      (await http.find(`flavors/${flavor_id}/os-flavor-access`))?.flavor_access.find(
        (each: Json) => each.tenant_id === tenant_id,
      ),
    remove: (http, { flavor_id, tenant_id }) =>
      http.post(`flavors/${flavor_id}/action`, { removeTenantAccess: { tenant: tenant_id } }),
  },
  openstack_compute_quotaset_v2: quota,
};

const memberPath = ({ image_id, member_id }: Json): string => `images/${image_id}/members/${member_id}`;
const member = (http: Http, state: Json): Promise<Json> => http.find(memberPath(state));

export const imageSharing: Exceptions = {
  openstack_images_image_access_v2: { fetch: member, remove: (http, state) => http.delete(memberPath(state)) },
  openstack_images_image_access_accept_v2: {
    async fetch(http, state) {
      const found = await member(http, state);
      return found?.status === state.status ? found : undefined;
    },
    remove: (http, state) => http.put(memberPath(state), { status: "rejected" }),
  },
};
