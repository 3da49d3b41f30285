// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import { byTag, eachOf } from "../../kit/list-filters.ts";
import { ports } from "../network/api.ts";
import { l7Policies, l7Rules, listeners, loadBalancers, members, monitors, pools } from "./api.ts";
import * as resources from "./index.ts";

const filters = { marked: byTag, by: { name: eachOf("name") } };

export const loadBalancer = kind(loadBalancers, resources.loadBalancer, {
  addresses: "vip_address",
  takesOver: ports.name,
  filters,
});
export const listener = kind(listeners, resources.listener, { filters, backReferences: ["default_pool_id"] });
export const pool = kind(pools, resources.pool, { filters });
export const member = kind(members, resources.member, { unique: true });
export const monitor = kind(monitors, resources.monitor, {
  parents: ["pool_id"],
  filters: { by: { pool_id: eachOf("pool_id") } },
});
export const l7Policy = kind(l7Policies, resources.l7Policy, {
  parents: ["listener_id"],
  filters: { by: { listener_id: eachOf("listener_id") } },
});
export const l7Rule = kind(l7Rules, resources.l7Rule, { parents: ["l7policy_id"] });
export const loadBalancerQuota = kind({ name: "load balancer quota" }, resources.quota);
