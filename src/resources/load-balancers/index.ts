import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import * as admin from "./admin/index.ts";
import * as traffic from "./traffic/index.ts";

export const resources: readonly Resource[] = [...traffic.resources, ...admin.resources];

export const dataSources: readonly DataSourceDefinition[] = [...traffic.dataSources, ...admin.dataSources];
