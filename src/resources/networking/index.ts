import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { addressGroup } from "./address-group.ts";
import { addressScope, addressScopeLookup } from "./address-scope.ts";
import { floatingIp, floatingIpLookup } from "./floating-ip.ts";
import { floatingIpAssociate } from "./floating-ip-associate.ts";
import { network, networkLookup } from "./network.ts";
import { port } from "./port/index.ts";
import { portIds, portList, portLookup } from "./port/lookups.ts";
import { portForwarding } from "./port-forwarding.ts";
import { portManage } from "./port-manage/index.ts";
import { portSecurityGroupAssociate } from "./port-security-group-associate.ts";
import { qosPolicy, qosPolicyLookup } from "./qos-policy.ts";
import { qosRuleLookups, qosRuleResources } from "./qos-rules.ts";
import { networkQuota, networkQuotaLookup } from "./quota.ts";
import { rbacPolicy } from "./rbac-policy.ts";
import { router, routerLookup } from "./router/index.ts";
import { routerInterface } from "./router-interface.ts";
import { routerRoute, routerRoutes, subnetRoute } from "./routes.ts";
import { securityGroup, securityGroupLookup } from "./security-group.ts";
import { securityGroupRule } from "./security-group-rule.ts";
import { securityGroupRuleSet } from "./security-group-rule-set.ts";
import { segment, segmentLookup } from "./segment.ts";
import { subnet, subnetIds, subnetLookup } from "./subnet.ts";
import { subnetPool, subnetPoolLookup } from "./subnet-pool.ts";
import { trunk, trunkLookup } from "./trunk.ts";

export const resources: readonly Resource[] = [
  addressGroup,
  addressScope,
  floatingIp,
  floatingIpAssociate,
  network,
  networkQuota,
  port,
  portForwarding,
  portManage,
  portSecurityGroupAssociate,
  qosPolicy,
  ...qosRuleResources,
  rbacPolicy,
  router,
  routerInterface,
  routerRoute,
  routerRoutes,
  securityGroup,
  securityGroupRule,
  securityGroupRuleSet,
  segment,
  subnet,
  subnetPool,
  subnetRoute,
  trunk,
];

export const dataSources: readonly DataSourceDefinition[] = [
  addressScopeLookup,
  floatingIpLookup,
  networkLookup,
  networkQuotaLookup,
  portIds,
  portList,
  portLookup,
  qosPolicyLookup,
  ...qosRuleLookups,
  routerLookup,
  securityGroupLookup,
  segmentLookup,
  subnetIds,
  subnetLookup,
  subnetPoolLookup,
  trunkLookup,
];
