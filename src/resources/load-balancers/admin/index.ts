import type { DataSourceDefinition, Resource } from "../../../schema/definition.ts";

export const resources: readonly Resource[] = [];

export const dataSources: readonly DataSourceDefinition[] = [];
