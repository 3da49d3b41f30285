import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import * as admin from "./admin/index.ts";
import { loadBalancer } from "./load-balancer.ts";
import { loadBalancerLookup, memberLookup, poolLookup } from "./lookups.ts";
import { allMembers, member } from "./member.ts";
import { pool } from "./pool.ts";
import * as traffic from "./traffic/index.ts";

export const resources: readonly Resource[] = [
  loadBalancer,
  pool,
  member,
  allMembers,
  ...traffic.resources,
  ...admin.resources,
];

export const dataSources: readonly DataSourceDefinition[] = [
  loadBalancerLookup,
  poolLookup,
  memberLookup,
  ...traffic.dataSources,
  ...admin.dataSources,
];
