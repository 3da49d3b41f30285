import { zonesLookup } from "../../kit/zones.ts";
import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { aggregate, aggregateLookup } from "./aggregate.ts";
import { flavor } from "./flavor.ts";
import { flavorAccess } from "./flavor-access.ts";
import { flavorLookup } from "./flavor-lookup.ts";
import { hypervisorLookup } from "./hypervisor.ts";
import { keypair, keypairLookup } from "./keypair.ts";
import { limitsLookup } from "./limits.ts";
import { computeQuota, computeQuotaLookup } from "./quota.ts";
import { serverGroup, serverGroupLookup } from "./server-group.ts";

export const resources: readonly Resource[] = [keypair, serverGroup, flavor, flavorAccess, aggregate, computeQuota];

export const dataSources: readonly DataSourceDefinition[] = [
  keypairLookup,
  serverGroupLookup,
  flavorLookup,
  zonesLookup("openstack_compute_availability_zones_v2", "compute", "servers"),
  aggregateLookup,
  hypervisorLookup,
  limitsLookup,
  computeQuotaLookup,
];
