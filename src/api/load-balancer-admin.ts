import type { Collection, Row } from "../cloud/collection.ts";
import { octavia } from "./load-balancer.ts";
import { row } from "./shapes.ts";

function catalog<Name extends string>(name: Name, envelope: string): Collection<Row, Name> {
  return { ...octavia(name, [`${envelope}s`], envelope, row({})), synchronous: true, bulk: undefined };
}

export const loadBalancerFlavors = catalog("load balancer flavor", "flavor");
export const flavorProfiles = catalog("flavor profile", "flavorprofile");
/** Addressed by project id. A quota has no id of its own, so its replies are no rows. */
export const loadBalancerQuotas = catalog("load balancer quota", "quota");
