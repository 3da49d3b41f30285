import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { snapshotLookup, volumeLookup, zonesLookup } from "./lookups.ts";
import { volume } from "./volume.ts";
import { volumeAttach } from "./volume-attach.ts";

export const resources: readonly Resource[] = [volume, volumeAttach];

export const dataSources: readonly DataSourceDefinition[] = [volumeLookup, snapshotLookup, zonesLookup];
