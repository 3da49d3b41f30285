import { type Driver, driver } from "../../support/driver.ts";

/** A load balancer with a listener, a pool and a policy, and a configuration for one more object of each type. */
export async function traffic(run?: Driver) {
  const d = run ?? (await driver());
  const network = await d.create("networking_network_v2", {});
  const subnet = await d.create("networking_subnet_v2", { network_id: network.id, cidr: "10.62.0.0/24" });
  const { id: loadbalancer_id } = await d.create("lb_loadbalancer_v2", { vip_subnet_id: subnet.id });
  const http = { loadbalancer_id, protocol: "HTTP" };
  const listener = await d.create("lb_listener_v2", { ...http, protocol_port: 80 });
  const pool = await d.create("lb_pool_v2", { ...http, lb_method: "ROUND_ROBIN" });
  const rejecting = { listener_id: listener.id, action: "REJECT" };
  const policy = await d.create("lb_l7policy_v2", rejecting);
  d.mark();
  const configs = {
    lb_listener_v2: { ...http, protocol_port: 81 },
    lb_monitor_v2: { pool_id: pool.id, type: "HTTP", delay: 5, timeout: 3, max_retries: 1 },
    lb_l7policy_v2: rejecting,
    lb_l7rule_v2: { l7policy_id: policy.id, type: "PATH", compare_type: "EQUAL_TO", value: "/" },
  };
  return { d, listener, policy, configs };
}
