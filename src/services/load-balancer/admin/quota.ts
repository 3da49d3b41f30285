import { limit, quotaResource } from "../../../kit/quota.ts";
import { loadBalancerQuotas, withNewerNames } from "./api.ts";

const MAX_QUOTA = 2_000_000_000;

export const quota = quotaResource("openstack_lb_quota_v2", "load balancer", {
  collection: loadBalancerQuotas,
  limits: {
    loadbalancer: limit("load balancers", MAX_QUOTA),
    listener: limit("listeners", MAX_QUOTA),
    member: limit("members", MAX_QUOTA),
    pool: limit("pools", MAX_QUOTA),
    health_monitor: limit("health monitors", MAX_QUOTA).api("healthmonitor"),
    l7_policy: limit("L7 policies", MAX_QUOTA).api("l7policy"),
    l7_rule: limit("L7 rules", MAX_QUOTA).api("l7rule"),
  },
  read(row) {
    const { loadbalancer, healthmonitor } = withNewerNames(row);
    return { loadbalancer, health_monitor: healthmonitor };
  },
});
