import { collection, type ObjectType } from "./object-type.ts";

export const servers: Record<string, ObjectType> = {
  openstack_compute_instance_v2: collection("servers", "server"),
};
