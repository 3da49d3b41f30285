import { zonesLookup } from "../../kit/zones.ts";
import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { hostAttach } from "./host-attach.ts";
import { snapshotLookup, volumeLookup } from "./lookups.ts";
import { qos } from "./qos.ts";
import { volumeQuota, volumeQuotaLookup } from "./quota.ts";
import { qosAssociation, volumeTypeAccess } from "./type-grants.ts";
import { volume } from "./volume.ts";
import { volumeAttach } from "./volume-attach.ts";
import { volumeType } from "./volume-type.ts";

export const resources: readonly Resource[] = [
  volume,
  volumeAttach,
  hostAttach,
  volumeType,
  volumeTypeAccess,
  qos,
  qosAssociation,
  volumeQuota,
];

export const dataSources: readonly DataSourceDefinition[] = [
  volumeLookup,
  snapshotLookup,
  zonesLookup("openstack_blockstorage_availability_zones_v3", "volume", "volumes"),
  volumeQuotaLookup,
];
