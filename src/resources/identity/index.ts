import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { authScope } from "./auth-scope.ts";

export const resources: readonly Resource[] = [];

export const dataSources: readonly DataSourceDefinition[] = [authScope];
