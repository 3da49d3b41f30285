import { referrers } from "../../../kit/in-use.ts";
import { lookup } from "../../../kit/lookup.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { bool, ref } from "../../../schema/field.ts";
import { neutronTimeouts } from "../common.ts";
import { neutronUsage } from "../usage.ts";
import { firewallGroups, firewallPolicies, firewallRules } from "./api.ts";
import { commonDeclaration, commonFields, commonFilters, commonOutputs } from "./common.ts";

/** The engine deletes before it updates, so the group's update in the same apply comes too late. */
const FREEING = "change the group in an earlier apply, or give the policy create_before_destroy";

export const firewallPolicy = restResource("openstack_fw_policy_v2", firewallPolicies, {
  ...commonDeclaration,
  doc: "An ordered list of firewall rules. The first that matches a packet decides.",
  usage: neutronUsage("firewall_policy"),
  fields: {
    ...commonFields,
    audited: bool("Marks it as reviewed. Neutron takes the mark off when one of its rules changes."),
    rules: ref(firewallRules, "Its rules, in order.").list().api("firewall_rules"),
  },
  timeouts: neutronTimeouts,
  async blockers({ cloud, id }) {
    const keys = ["ingress_firewall_policy_id", "egress_firewall_policy_id"];
    return (await referrers(cloud, firewallGroups, keys, id)).map((group) => `${group} (${FREEING})`);
  },
}).override((base) => ({
  // An update that leaves `audited` out clears it.
  update: (op) =>
    base.update({
      ...op,
      changed: (...names) =>
        op.changed(
          ...names,
          ...(names.includes("audited") ? (["name", "description", "shared", "rules"] as const) : []),
        ),
      want: { ...op.want, audited: op.want.audited ?? false },
    }),
}));

export const firewallPolicyLookup = lookup(firewallPolicy, {
  doc: "Finds one firewall policy.",
  filters: [...commonFilters, "audited"],
  outputs: [...commonOutputs, "audited", "rules"],
  fields: { policy_id: ref(firewallPolicies, "Its id.").api("id") },
});
