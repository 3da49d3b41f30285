import { setTimeout as sleep } from "node:timers/promises";
import type { Http, Json } from "../http.ts";
import { collection, type ObjectType } from "./object-type.ts";

/** Octavia works in the background, and refuses writes meanwhile. */
async function untilAtRest(http: Http): Promise<void> {
  const isPending = (each: Json): boolean => each.provisioning_status.startsWith("PENDING_");
  while ((await http.get("lbaas/loadbalancers")).loadbalancers.some(isPending)) await sleep(200);
}

async function atRest(http: Http, write: () => Promise<unknown>): Promise<void> {
  await untilAtRest(http);
  await write();
  await untilAtRest(http);
}

function queued(path: (state: Json) => string, key: string, query = ""): ObjectType {
  return {
    fetch: async (http, state) => (await http.find(`lbaas/${path(state)}/${state.id}`))?.[key],
    remove: (http, state) => atRest(http, () => http.delete(`lbaas/${path(state)}/${state.id}${query}`)),
  };
}

function listed(plural: string, key: string, query = ""): ObjectType {
  return { ...queued(() => plural, key, query), list: async (http) => (await http.get(`lbaas/${plural}`))[plural] };
}

export const loadBalancer: Record<string, ObjectType> = {
  openstack_lb_loadbalancer_v2: listed("loadbalancers", "loadbalancer", "?cascade=true"),
  openstack_lb_listener_v2: listed("listeners", "listener"),
  openstack_lb_pool_v2: listed("pools", "pool"),
  openstack_lb_monitor_v2: listed("healthmonitors", "healthmonitor"),
  openstack_lb_l7policy_v2: listed("l7policies", "l7policy"),
  openstack_lb_member_v2: queued(({ pool_id }) => `pools/${pool_id}/members`, "member"),
  openstack_lb_l7rule_v2: queued(({ l7policy_id }) => `l7policies/${l7policy_id}/rules`, "rule"),
  openstack_lb_members_v2: {
    async fetch(http, { id }) {
      const found = await http.find(`lbaas/pools/${id}/members`);
      return found?.members.length ? found : undefined;
    },
    remove: (http, { id }) => atRest(http, () => http.put(`lbaas/pools/${id}/members`, { members: [] })),
  },
  openstack_lb_flavor_v2: collection("lbaas/flavors", "flavor"),
  openstack_lb_flavorprofile_v2: collection("lbaas/flavorprofiles", "flavorprofile"),
  openstack_lb_quota_v2: {
    // Every project has limits, before and after: there is no object that could outlive a destroy.
    fetch: async () => undefined,
    remove: (http, { project_id }) => http.delete(`lbaas/quotas/${project_id}`),
  },
};
