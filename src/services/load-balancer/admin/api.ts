import { tokenIn } from "../../../cloud/recovery/token.ts";
import type { Body, Collection, Row } from "../../../cloud/rest/collection.ts";
import type { Recovery } from "../../../cloud/rest/recovery-rules.ts";
import { row } from "../../../cloud/rest/shapes.ts";
import { octavia } from "../api.ts";

function catalog<Name extends string>(name: Name, envelope: string, recovery: Recovery = {}): Collection<Row, Name> {
  return { ...octavia(name, `${envelope}s`, envelope, row({}), recovery), synchronous: true, bulk: undefined };
}

export const loadBalancerFlavors = catalog("load balancer flavor", "flavor", { unique: true });
export const flavorProfiles = catalog("flavor profile", "flavorprofile", { token: tokenIn("name") });
/** Addressed by project id. A quota has no id of its own, so its replies are no rows. */
export const loadBalancerQuotas = catalog("load balancer quota", "quota");

/** Octavia asks for the newer names of two limits, and answers with the older. */
export function withNewerNames({ load_balancer, health_monitor, ...rest }: Body): Body {
  return { loadbalancer: load_balancer, healthmonitor: health_monitor, ...rest };
}
