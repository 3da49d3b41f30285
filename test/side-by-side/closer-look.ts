import type { Json } from "../support/http.ts";
import { fetchObject, type ScenarioContext } from "../support/scenario-context.ts";
import type { Instance } from "../support/workspace.ts";

/** Further reads, for types whose scenario `fetch` shows too little of what a provider did. */
const CLOSER: Record<string, (http: ScenarioContext["http"], state: Json) => Promise<Json>> = {
  async openstack_compute_instance_v2(http, { id }) {
    const { server } = await http("compute").get(`servers/${id}`, { "openstack-api-version": "compute 2.71" });
    const { ports } = await http("network").get(`ports?device_id=${id}`);
    const nics = ports.map(({ network_id, fixed_ips, security_groups }) => ({
      network_id,
      fixed_ips,
      security_groups,
    }));
    return { ...server, nics };
  },
  openstack_lb_quota_v2: async (http, { project_id }) =>
    (await http("load-balancer").get(`lbaas/quotas/${project_id}`)).quota,
};

export function lookAt(http: ScenarioContext["http"], instance: Instance): Promise<Json> {
  return CLOSER[instance.type]?.(http, instance.attributes) ?? fetchObject(http, instance);
}
