import { setTimeout as sleep } from "node:timers/promises";
import type { Exceptions, ObjectType } from "./object-type.ts";

export const WITH_RULES = { "x-openstack-manila-api-version": "2.45" };

const fetchRule: ObjectType["fetch"] = async (http, { id }) =>
  (await http.find(`share-access-rules/${id}`, WITH_RULES))?.access;

export const share: Exceptions = {
  openstack_sharedfilesystem_share_access_v2: {
    // Manila lists rules only by share.
    list: async () => [],
    async remove(http, state) {
      await http.post(`shares/${state.share_id}/action`, { deny_access: { access_id: state.id } }, WITH_RULES);
      while (await fetchRule(http, state)) await sleep(100);
    },
  },
};
