import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { image } from "./image.ts";
import { imageIds, imageLookup } from "./lookups.ts";

export const resources: readonly Resource[] = [image];

export const dataSources: readonly DataSourceDefinition[] = [imageLookup, imageIds];
