import { setTimeout as sleep } from "node:timers/promises";
import { collection, type ObjectType } from "./object-type.ts";
import { deleteAndWait } from "./volume.ts";

export const WITH_RULES = { "x-openstack-manila-api-version": "2.45" };

const fetchRule: ObjectType["fetch"] = async (http, { id }) =>
  (await http.find(`share-access-rules/${id}`, WITH_RULES))?.access;

export const share: Record<string, ObjectType> = {
  openstack_sharedfilesystem_sharenetwork_v2: collection("share-networks", "share_network"),
  openstack_sharedfilesystem_securityservice_v2: collection("security-services", "security_service"),
  openstack_sharedfilesystem_share_v2: {
    ...collection("shares", "share"),
    remove: (http, { id }) => deleteAndWait(http, `shares/${id}`),
  },
  openstack_sharedfilesystem_share_access_v2: {
    fetch: fetchRule,
    async remove(http, state) {
      await http.post(`shares/${state.share_id}/action`, { deny_access: { access_id: state.id } }, WITH_RULES);
      while (await fetchRule(http, state)) await sleep(100);
    },
  },
};
