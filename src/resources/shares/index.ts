import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { shareAccess } from "./access.ts";
import { shareLookup, shareNetworkLookup, snapshotLookup, zonesLookup } from "./lookups.ts";
import { securityService } from "./security-service.ts";
import { share } from "./share.ts";
import { shareNetwork } from "./share-network.ts";

export const resources: readonly Resource[] = [share, shareAccess, shareNetwork, securityService];

export const dataSources: readonly DataSourceDefinition[] = [
  shareLookup,
  shareNetworkLookup,
  snapshotLookup,
  zonesLookup,
];
