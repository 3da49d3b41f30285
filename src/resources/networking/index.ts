import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { floatingIp, floatingIpLookup } from "./floating-ip.ts";
import { floatingIpAssociate } from "./floating-ip-associate.ts";
import { network, networkLookup } from "./network.ts";
import { port } from "./port/index.ts";
import { portIds, portList, portLookup } from "./port/lookups.ts";
import { portManage } from "./port-manage/index.ts";
import { portSecurityGroupAssociate } from "./port-security-group-associate.ts";
import { router, routerLookup } from "./router/index.ts";
import { routerInterface } from "./router-interface.ts";
import { routerRoute, routerRoutes, subnetRoute } from "./routes.ts";
import { securityGroup, securityGroupLookup } from "./security-group.ts";
import { securityGroupRule } from "./security-group-rule.ts";
import { subnet, subnetIds, subnetLookup } from "./subnet.ts";

export const resources: readonly Resource[] = [
  floatingIp,
  floatingIpAssociate,
  network,
  port,
  portManage,
  portSecurityGroupAssociate,
  router,
  routerInterface,
  routerRoute,
  routerRoutes,
  securityGroup,
  securityGroupRule,
  subnet,
  subnetRoute,
];

export const dataSources: readonly DataSourceDefinition[] = [
  floatingIpLookup,
  networkLookup,
  portIds,
  portList,
  portLookup,
  routerLookup,
  securityGroupLookup,
  subnetIds,
  subnetLookup,
];
