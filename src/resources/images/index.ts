import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { imageAccess, imageAccessAccept } from "./access.ts";
import { image } from "./image.ts";
import { imageIds, imageLookup } from "./lookups.ts";

export const resources: readonly Resource[] = [image, imageAccess, imageAccessAccept];

export const dataSources: readonly DataSourceDefinition[] = [imageLookup, imageIds];
