import type { Collection, Row } from "../cloud/collection.ts";
import type { Recovery } from "../cloud/recovery/rules.ts";
import { tokenIn } from "../cloud/recovery/token.ts";
import { octavia } from "./load-balancer.ts";
import { row } from "./shapes.ts";

function catalog<Name extends string>(name: Name, envelope: string, recovery: Recovery = {}): Collection<Row, Name> {
  return { ...octavia(name, [`${envelope}s`], envelope, row({}), recovery), synchronous: true, bulk: undefined };
}

export const loadBalancerFlavors = catalog("load balancer flavor", "flavor", { unique: true });
export const flavorProfiles = catalog("flavor profile", "flavorprofile", { token: tokenIn("name") });
/** Addressed by project id. A quota has no id of its own, so its replies are no rows. */
export const loadBalancerQuotas = catalog("load balancer quota", "quota");
