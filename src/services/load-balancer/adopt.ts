import { adminRules, type Lookup, quotaRule, type Rule, ruleFor } from "../adopt-relations.ts";
import { listeners, loadBalancers, pools } from "./api.ts";
import * as octavia from "./index.ts";
import { loadBalancer } from "./load-balancer.ts";
import { loadBalancerLookup, poolLookup } from "./lookups.ts";
import { member } from "./member.ts";
import { pool } from "./pool.ts";
import { l7Policy } from "./traffic/l7-policy.ts";
import { l7Rule } from "./traffic/l7-rule.ts";
import { listener } from "./traffic/listener.ts";
import { listenerLookup } from "./traffic/lookups.ts";
import { monitor } from "./traffic/monitor.ts";

const file = "load_balancers";

const loadBalancerRule = ruleFor(loadBalancer, {
  file,
  omit: ["vip_network_id"],
  cloudDefaults: { loadbalancer_provider: ["amphora", "octavia"] },
  overrideArguments(row, state, relations) {
    const address = state.vip_address
      ? relations.addressToWrite(String(state.vip_address), state.vip_subnet_id)
      : undefined;
    const vip = relations.isUserMade(row.vip_port_id)
      ? { vip_subnet_id: undefined, vip_address: undefined }
      : { vip_port_id: undefined, vip_address: address };
    // If the user gave no groups, the state shows the one that Octavia made, which must not be written.
    return { ...vip, security_group_ids: row.vip_sg_ids };
  },
});

const listenerRule = ruleFor(listener, {
  file,
  cloudDefaults: {
    connection_limit: [-1],
    timeout_client_data: [50_000],
    timeout_member_connect: [5000],
    timeout_member_data: [50_000],
  },
  describe: (row) => ({ parent: row.loadbalancers[0]?.id, label: `${row.protocol} ${row.protocol_port}` }),
});

const poolRule = ruleFor(pool, {
  file,
  // The listener names its pool, so the reverse would be a cycle.
  omit: ["listener_id"],
  overrideArguments: (row) => ({ loadbalancer_id: row.loadbalancers[0]?.id }),
  describe: (row) => ({ parent: row.loadbalancers[0]?.id }),
});

const memberRule = ruleFor(member, {
  file,
  cloudDefaults: { weight: [1] },
  describe: (row) => ({ label: row.address }),
});

const monitorRule = ruleFor(monitor, {
  file,
  cloudDefaults: { max_retries_down: [3], url_path: ["/"], http_method: ["GET"], expected_codes: ["200"] },
  describe: (row) => ({ parent: row.pools[0]?.id }),
});

const policyRule = ruleFor(l7Policy, {
  file,
  cloudDefaults: { redirect_http_code: [302, 0] },
  describe: (row) => ({ parent: row.listener_id, label: String(row.action) }),
});

export const loadBalancerRules: Rule[] = [
  ...[loadBalancerRule, listenerRule, poolRule, memberRule, monitorRule, policyRule],
  ruleFor(l7Rule, { file, describe: (row) => ({ label: String(row.type) }) }),
];

export const loadBalancerLookups: Lookup[] = [
  { collection: loadBalancers, dataSource: loadBalancerLookup },
  { collection: listeners, dataSource: listenerLookup },
  { collection: pools, dataSource: poolLookup },
];

export const loadBalancerAdminRules: Rule[] = [
  ...adminRules("flavors", octavia.flavorProfile, octavia.flavor),
  quotaRule(octavia.quota),
];
