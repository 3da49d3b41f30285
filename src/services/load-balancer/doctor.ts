import type { SwitchEffect } from "../doctor-facts.ts";

export const afterEdit: readonly SwitchEffect[] = [
  {
    type: "openstack_lb_loadbalancer_v2",
    arguments: ["security_group_ids"],
    text: "After an edit to a load balancer's security_group_ids, those groups alone decide who reaches its listeners.",
  },
];
