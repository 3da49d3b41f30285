import type { SwitchEffect } from "../doctor-facts.ts";

const text = "A database's configured settings, or its group of them, are put back if they were changed by hand.";

export const setBack: readonly SwitchEffect[] = [
  { type: "openstack_db_configuration_v1", arguments: ["configuration"], text },
  { type: "openstack_db_instance_v1", arguments: ["configuration_id"], text },
];
