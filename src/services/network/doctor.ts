import type { SwitchEffect } from "../doctor-facts.ts";

export const setBack: readonly SwitchEffect[] = [
  {
    type: "openstack_networking_port_v2",
    arguments: ["security_group_ids", "fixed_ip"],
    text: "A configured group or address that was taken off a port by hand is put back.",
  },
];

export const afterEdit: readonly SwitchEffect[] = [
  {
    type: "openstack_networking_floatingip_v2",
    arguments: ["subnet_id"],
    text: "An edit to a floating IP's subnet_id replaces it, so the address changes.",
  },
];
