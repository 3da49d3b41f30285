import type { SwitchEffect } from "../doctor-facts.ts";

export const setBack: readonly SwitchEffect[] = [
  {
    type: "openstack_networking_port_v2",
    arguments: ["security_group_ids", "fixed_ip"],
    text: "A configured group or address that was taken off a port by hand is put back.",
  },
];

export const afterEdit: readonly SwitchEffect[] = [
  ...["ike", "ipsec"].map((kind) => ({
    type: `openstack_vpnaas_${kind}_policy_v2`,
    arguments: [],
    when: (stated: ReadonlyMap<string, unknown>) => !stated.has("auth_algorithm"),
    text: "A new VPN policy that states no auth_algorithm gets sha256, where upstream's gets sha1.",
  })),
  {
    type: "openstack_networking_floatingip_v2",
    arguments: ["subnet_id"],
    text: "An edit to a floating IP's subnet_id replaces it, so the address changes.",
  },
];
