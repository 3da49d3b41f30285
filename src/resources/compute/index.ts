import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { availabilityZones } from "./availability-zones.ts";
import { flavor } from "./flavor.ts";
import { flavorLookup } from "./flavor-lookup.ts";
import { keypair, keypairLookup } from "./keypair.ts";
import { serverGroup, serverGroupLookup } from "./server-group.ts";

export const resources: readonly Resource[] = [keypair, serverGroup, flavor];

export const dataSources: readonly DataSourceDefinition[] = [
  keypairLookup,
  serverGroupLookup,
  flavorLookup,
  availabilityZones,
];
