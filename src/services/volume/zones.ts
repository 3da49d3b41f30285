import { zonesLookup } from "../../kit/zones.ts";

export const volumeZones = zonesLookup("openstack_blockstorage_availability_zones_v3", "volume", "volumes");
