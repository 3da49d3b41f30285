// The manifest: every export is one of the service's definitions.

export { deprecatedFlavorLookup, flavor, flavorLookup } from "./admin/flavor.ts";
export { flavorProfile, flavorProfileLookup } from "./admin/flavor-profile.ts";
export { quota } from "./admin/quota.ts";
export { failoverAction } from "./failover.ts";
export { loadBalancer } from "./load-balancer.ts";
export { loadBalancerLookup, memberLookup, poolLookup } from "./lookups.ts";
export { allMembers, member } from "./member.ts";
export { pool } from "./pool.ts";
export { l7Policy } from "./traffic/l7-policy.ts";
export { l7Rule } from "./traffic/l7-rule.ts";
export { listener } from "./traffic/listener.ts";
export { listenerLookup, monitorLookup } from "./traffic/lookups.ts";
export { monitor } from "./traffic/monitor.ts";
