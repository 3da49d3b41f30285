import { under } from "../../cloud/rest/collection.ts";
import {
  l7Policies,
  l7Rules,
  listeners,
  loadBalancers,
  members,
  monitors,
  pools,
} from "../../services/load-balancer/api.ts";
import { inParallel } from "../inventory.ts";
import { type Kind, listed } from "../kind.ts";

const topic = "load_balancers";

const loadBalancer = listed("openstack_lb_loadbalancer_v2", loadBalancers, {
  topic,
  omit: ["vip_network_id"],
  cloudDefaults: { loadbalancer_provider: ["amphora", "octavia"] },
  overrideArguments(row, state, project) {
    const address = state.vip_address ? project.pinned(String(state.vip_address), state.vip_subnet_id) : undefined;
    const vip = project.isHandMade(row.vip_port_id)
      ? { vip_subnet_id: undefined, vip_address: undefined }
      : { vip_port_id: undefined, vip_address: address };
    // Without groups of the user's, the state shows Octavia's own.
    return { ...vip, security_group_ids: row.vip_sg_ids };
  },
});

const listener = listed("openstack_lb_listener_v2", listeners, {
  topic,
  cloudDefaults: {
    connection_limit: [-1],
    timeout_client_data: [50_000],
    timeout_member_connect: [5000],
    timeout_member_data: [50_000],
  },
  describe: (row) => ({ parent: row.loadbalancers[0]?.id, label: `${row.protocol} ${row.protocol_port}` }),
});

const pool = listed("openstack_lb_pool_v2", pools, {
  topic,
  // The listener names its pool, so the reverse would be a cycle.
  omit: ["listener_id"],
  overrideArguments: (row) => ({ loadbalancer_id: row.loadbalancers[0]?.id }),
  describe: (row) => ({ parent: row.loadbalancers[0]?.id }),
});

const member: Kind = {
  type: "openstack_lb_member_v2",
  name: "member",
  topic,
  cloudDefaults: { weight: [1] },
  async find(project) {
    const found = await inParallel(project.all(pools), async ({ id: parent }) => {
      const rows = await project.list(under(members, parent));
      project.mention(rows.map(({ address }) => address));
      return rows.map((row) => ({ row, parent, importId: `${parent}/${row.id}`, label: row.address }));
    });
    return found.flat();
  },
};

const monitor = listed("openstack_lb_monitor_v2", monitors, {
  topic,
  cloudDefaults: { max_retries_down: [3], url_path: ["/"], http_method: ["GET"], expected_codes: ["200"] },
  describe: (row) => ({ parent: row.pools[0]?.id }),
});

const policy = listed("openstack_lb_l7policy_v2", l7Policies, {
  topic,
  cloudDefaults: { redirect_http_code: [302, 0] },
  describe: (row) => ({ parent: row.listener_id, label: String(row.action) }),
});

const rule: Kind = {
  type: "openstack_lb_l7rule_v2",
  name: "L7 rule",
  topic,
  async find(project) {
    const found = await inParallel(project.all(l7Policies), async ({ id: parent }) => {
      const rows = await project.list(under(l7Rules, parent));
      return rows.map((row) => ({ row, parent, importId: `${parent}/${row.id}`, label: String(row.type) }));
    });
    return found.flat();
  },
};

export const loadBalancerKinds: Kind[] = [loadBalancer, listener, pool, member, monitor, policy, rule];
