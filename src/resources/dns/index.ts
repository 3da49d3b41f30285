import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { zoneLookup, zoneShareLookup } from "./lookups.ts";
import { quota } from "./quota.ts";
import { recordSet } from "./record-set.ts";
import { transferAccept, transferRequest } from "./transfer.ts";
import { zone } from "./zone.ts";
import { zoneShare } from "./zone-share.ts";

export const resources: readonly Resource[] = [zone, recordSet, zoneShare, transferRequest, transferAccept, quota];

export const dataSources: readonly DataSourceDefinition[] = [zoneLookup, zoneShareLookup];
