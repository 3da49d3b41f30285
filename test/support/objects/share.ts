import { setTimeout as sleep } from "node:timers/promises";
import type { Exceptions, ObjectType } from "./object-type.ts";

export const WITH_RULES = { "x-openstack-manila-api-version": "2.45" };

const fetchRule: ObjectType["fetch"] = async (http, { id }) =>
  (await http.find(`share-access-rules/${id}`, WITH_RULES))?.access;

export const share: Exceptions = {
  openstack_sharedfilesystem_sharetype_access_v2: {
    fetch: async (http, { share_type_id, project_id }) =>
      (await http.find(`types/${share_type_id}/share_type_access`, WITH_RULES))?.share_type_access.find(
        (each) => each.project_id === project_id,
      ),
    remove: (http, { share_type_id, project_id }) =>
      http.post(`types/${share_type_id}/action`, { removeProjectAccess: { project: project_id } }, WITH_RULES),
  },
  openstack_sharedfilesystem_share_access_v2: {
    // Manila lists rules only by share.
    list: async () => [],
    async remove(http, state) {
      await http.post(`shares/${state.share_id}/action`, { deny_access: { access_id: state.id } }, WITH_RULES);
      while (await fetchRule(http, state)) await sleep(100);
    },
  },
};
