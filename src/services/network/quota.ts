import { limit, type Quota, quotaLookup, quotaResource } from "../../kit/quota.ts";
import { networkQuotas } from "./api.ts";

const limits = {
  collection: networkQuotas,
  limits: {
    floatingip: limit("floating IPs"),
    network: limit("networks"),
    port: limit("ports"),
    rbac_policy: limit("RBAC policies"),
    router: limit("routers"),
    security_group: limit("security groups"),
    security_group_rule: limit("security group rules"),
    subnet: limit("subnets"),
    subnetpool: limit("subnet pools"),
  },
} satisfies Quota;

export const networkQuota = quotaResource("openstack_networking_quota_v2", "network", limits);
export const networkQuotaLookup = quotaLookup("openstack_networking_quota_v2", "network", limits);
