// The manifest: every export is one of the service's definitions.

export { addressGroup } from "./address-group.ts";
export { addressScope, addressScopeLookup } from "./address-scope.ts";
export { floatingIp, floatingIpLookup } from "./floating-ip.ts";
export { floatingIpAssociate } from "./floating-ip-associate.ts";
export { network, networkLookup } from "./network.ts";
export { port } from "./port/index.ts";
export { portIds, portList, portLookup } from "./port/lookups.ts";
export { portForwarding } from "./port-forwarding.ts";
export { portManage } from "./port-manage/index.ts";
export { portSecurityGroupAssociate } from "./port-security-group-associate.ts";
export { qosPolicy, qosPolicyLookup } from "./qos-policy.ts";
export { qosRuleLookups, qosRuleResources } from "./qos-rules.ts";
export { networkQuota, networkQuotaLookup } from "./quota.ts";
export { rbacPolicy } from "./rbac-policy.ts";
export { router, routerLookup } from "./router/index.ts";
export { routerInterface } from "./router-interface.ts";
export { routerRoute, routerRoutes, subnetRoute } from "./routes.ts";
export { securityGroup, securityGroupLookup } from "./security-group.ts";
export { securityGroupRule } from "./security-group-rule.ts";
export { securityGroupRuleSet } from "./security-group-rule-set.ts";
export { segment, segmentLookup } from "./segment.ts";
export { subnet, subnetIds, subnetLookup } from "./subnet.ts";
export { subnetPool, subnetPoolLookup } from "./subnet-pool.ts";
export { trunk, trunkLookup } from "./trunk.ts";
