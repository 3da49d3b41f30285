import type { SwitchEffect } from "../doctor-facts.ts";

export const setBack: readonly SwitchEffect[] = [
  {
    type: "openstack_orchestration_stack_v1",
    arguments: ["template_opts"],
    text: "A Heat stack whose last update failed is updated again.",
  },
];
