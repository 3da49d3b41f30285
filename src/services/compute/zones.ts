import { zonesLookup } from "../../kit/zones.ts";

export const computeZones = zonesLookup("openstack_compute_availability_zones_v2", "compute", "servers");
