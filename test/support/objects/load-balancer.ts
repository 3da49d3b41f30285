import { setTimeout as sleep } from "node:timers/promises";
import type { Http, Json } from "../http.ts";
import { collection, type ObjectType } from "./object-type.ts";

/** Octavia works in the background, and refuses writes meanwhile. Other tests' load balancers do not count. */
async function removeInTurn(write: () => ReturnType<Http["request"]>, fetch: () => Promise<Json>): Promise<void> {
  for (;;) {
    const { status, body } = await write();
    if (status < 300 || status === 404) break;
    if (!/is immutable|^Invalid state/.test(body.faultstring)) throw new Error(`${status}: ${JSON.stringify(body)}`);
    await sleep(50);
  }
  while (await fetch()) await sleep(50);
}

function queued(path: (state: Json) => string, key: string, query = ""): ObjectType {
  const url = (state: Json): string => `lbaas/${path(state)}/${state.id}`;
  const fetch: ObjectType["fetch"] = async (http, state) => (await http.find(url(state)))?.[key];
  return {
    fetch,
    remove: (http, state) =>
      removeInTurn(
        () => http.request("DELETE", url(state) + query),
        () => fetch(http, state),
      ),
  };
}

async function fetchMembers(http: Http, { id }: Json): Promise<Json> {
  const found = await http.find(`lbaas/pools/${id}/members`);
  return found?.members.length ? found : undefined;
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
    fetch: fetchMembers,
    remove: (http, state) =>
      removeInTurn(
        () => http.request("PUT", `lbaas/pools/${state.id}/members`, { members: [] }),
        () => fetchMembers(http, state),
      ),
  },
  openstack_lb_flavor_v2: collection("lbaas/flavors", "flavor"),
  openstack_lb_flavorprofile_v2: collection("lbaas/flavorprofiles", "flavorprofile"),
  openstack_lb_quota_v2: {
    // Every project has limits, before and after: there is no object that could outlive a destroy.
    fetch: async () => undefined,
    remove: (http, { project_id }) => http.delete(`lbaas/quotas/${project_id}`),
  },
};
