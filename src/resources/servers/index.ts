import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { instance } from "./instance.ts";
import { instanceLookup } from "./instance-lookup.ts";

export const resources: readonly Resource[] = [instance];

export const dataSources: readonly DataSourceDefinition[] = [instanceLookup];
