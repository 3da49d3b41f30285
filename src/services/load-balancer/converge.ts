// Every export is a kind that a stack can declare.
import { kind } from "../../kit/kind.ts";
import { ports } from "../network/api.ts";
import { l7Policies, l7Rules, listeners, loadBalancers, members, monitors, pools } from "./api.ts";
import * as resources from "./index.ts";

export const loadBalancer = kind(loadBalancers, resources.loadBalancer, {
  addresses: "vip_address",
  takesOver: ports.name,
});
export const listener = kind(listeners, resources.listener);
export const pool = kind(pools, resources.pool);
export const member = kind(members, resources.member, { unique: true });
export const monitor = kind(monitors, resources.monitor, { parents: ["pool_id"] });
export const l7Policy = kind(l7Policies, resources.l7Policy, { parents: ["listener_id"] });
export const l7Rule = kind(l7Rules, resources.l7Rule, { parents: ["l7policy_id"] });
