import type { Kind } from "../kind.ts";
import { floatingIpKinds } from "./floating-ips.ts";
import { loadBalancerKinds } from "./load-balancers.ts";
import { networkKinds, portKinds } from "./networks.ts";
import { securityGroupKinds } from "./security-groups.ts";
import { serverKinds } from "./servers.ts";
import { shareKinds } from "./shares.ts";

/** An object's parent is of an earlier kind. */
export const kinds: readonly Kind[] = [
  ...networkKinds,
  ...securityGroupKinds,
  ...serverKinds,
  ...loadBalancerKinds,
  ...portKinds,
  ...floatingIpKinds,
  ...shareKinds,
];
