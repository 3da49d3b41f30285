import { setTimeout as sleep } from "node:timers/promises";
import type { Env, Json } from "../http.ts";
import type { Exceptions, ObjectType, Requests } from "./object-type.ts";

/** Only an administrator may name a project, so it is named only once the plain request has missed. */
function at(path: (state: Json) => string): Requests {
  const sudo = ({ project_id }: Json): Env => ({ "x-auth-sudo-project-id": project_id });
  const fetch: ObjectType["fetch"] = async (http, state) => {
    const own = await http.find(path(state));
    if (own || !state.project_id) return own;
    const { status, body } = await http.request("GET", path(state), undefined, sudo(state));
    return status === 200 ? body : undefined;
  };
  return {
    fetch,
    async remove(http, state) {
      await http.delete(path(state), (await http.find(path(state))) ? undefined : sudo(state));
      while (await fetch(http, state)) await sleep(100);
    },
  };
}

export const dns: Exceptions = {
  openstack_dns_zone_v2: at(({ id }) => `zones/${id}`),
  openstack_dns_recordset_v2: at(({ id }) => `zones/${id.replace("/", "/recordsets/")}`),
  openstack_dns_zone_share_v2: at(({ zone_id, id }) => `zones/${zone_id}/shares/${id}`),
  openstack_dns_transfer_request_v2: at(({ id }) => `zones/tasks/transfer_requests/${id}`),
  // Only an administrator may list them, and they have no name.
  openstack_dns_transfer_accept_v2: { ...at(({ id }) => `zones/tasks/transfer_accepts/${id}`), list: async () => [] },
  openstack_dns_quota_v2: {
    // Every project has limits, before and after.
    fetch: async () => undefined,
    remove: (http, { project_id }) => http.delete(`quotas/${project_id}`, { "x-auth-all-projects": "true" }),
  },
};
