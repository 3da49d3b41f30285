import * as v from "valibot";
import type { ApiError } from "../../../cloud/errors.ts";
import { tokenIn } from "../../../cloud/recovery/token.ts";
import type { Collection, Row } from "../../../cloud/rest/collection.ts";
import { maybeText, row, texts } from "../../../cloud/rest/shapes.ts";
import { described, neutron } from "../api.ts";

function fwaas<R extends Row, Name extends string>(
  name: Name,
  plural: string,
  shape: v.GenericSchema<unknown, R>,
  recovery = described,
): Collection<R, Name> {
  return {
    ...neutron(name, name.replace(" ", "_"), shape, [], recovery),
    path: ["fwaas", plural],
    listEnvelope: plural,
    // A write to a rule or a policy also waits for every group that uses it.
    isBusy: (error: ApiError): boolean => error.type === "FirewallGroupInPendingState",
  };
}

export const firewallRules = fwaas(
  "firewall rule",
  "firewall_rules",
  row({ protocol: maybeText, firewall_policy_id: v.nullish(texts, []) }),
);

export const firewallPolicies = fwaas("firewall policy", "firewall_policies", row({ firewall_rules: texts }), {
  ...described,
  token: { ...tokenIn("description"), resends: ["audited"] },
});

export const firewallGroups = fwaas("firewall group", "firewall_groups", row({ ports: texts }));
