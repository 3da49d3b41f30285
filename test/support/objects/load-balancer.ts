import { setTimeout as sleep } from "node:timers/promises";
import { loadBalancers } from "../../../src/services/load-balancer/api.ts";
import type { Http, Json } from "../http.ts";
import type { Exceptions } from "./object-type.ts";
import { restObject, sendInTurn } from "./rest.ts";

async function fetchMembers(http: Http, { id }: Json): Promise<Json> {
  const found = await http.find(`lbaas/pools/${id}/members`);
  return found?.members.length ? found : undefined;
}

export const loadBalancer: Exceptions = {
  openstack_lb_loadbalancer_v2: restObject(loadBalancers, "?cascade=true"),
  openstack_lb_members_v2: {
    fetch: fetchMembers,
    async remove(http, state) {
      await sendInTurn(() => http.request("PUT", `lbaas/pools/${state.id}/members`, { members: [] }));
      while (await fetchMembers(http, state)) await sleep(50);
    },
  },
  openstack_lb_quota_v2: {
    // Every project has limits, before and after: there is no object that could outlive a destroy.
    fetch: async () => undefined,
    remove: (http, { project_id }) => http.delete(`lbaas/quotas/${project_id}`),
  },
};
