// A control plane: three masters behind a load balancer, and a bastion to reach them through.
//
//   stackwright converge examples/cluster/stack.ts
import {
  floatingIp,
  listener,
  loadBalancer,
  member,
  monitor,
  named,
  network,
  pool,
  port,
  router,
  routerInterface,
  type Stack,
  securityGroup,
  securityGroupRule,
  server,
  subnet,
} from "stackwright";

const {
  CLUSTER_NAME: cluster = "demo",
  CLUSTER_EXTERNAL_NETWORK: external = "public",
  CLUSTER_IMAGE: image = "cirros",
  CLUSTER_FLAVOR: flavor = "m1.tiny",
} = process.env;

// Each object is marked with this name, so several clusters can share a project.
export { cluster as name };

const CIDR = "10.9.0.0/24";
const API_PORT = 6443;

export default (stack: Stack): void => {
  const tags = [`cluster=${cluster}`];
  const net = stack.add(network, { name: cluster, tags });
  const nodes = stack.add(subnet, { name: `${cluster}-nodes`, network_id: net, cidr: CIDR, tags });
  const edge = stack.add(router, { name: cluster, external_network_id: named(network, external), tags });
  const uplink = stack.add(routerInterface, { router_id: edge, subnet_id: nodes });

  const masters = stack.add(securityGroup, { name: `${cluster}-masters`, tags });
  const bastions = stack.add(securityGroup, { name: `${cluster}-bastions`, tags });
  const tcp = (number: number) =>
    ({
      direction: "ingress",
      ethertype: "IPv4",
      protocol: "tcp",
      port_range_min: number,
      port_range_max: number,
    }) as const;
  stack.add(securityGroupRule, { security_group_id: masters, ...tcp(API_PORT), remote_ip_prefix: CIDR });
  stack.add(securityGroupRule, { security_group_id: masters, ...tcp(22), remote_group_id: bastions });
  stack.add(securityGroupRule, { security_group_id: bastions, ...tcp(22), remote_ip_prefix: "0.0.0.0/0" });

  const machine = { image_name: image, flavor_name: flavor };
  const onNodes = { network_id: net, fixed_ip: [{ subnet_id: nodes }] };
  const fronting = { services: ["kube-apiserver"] };

  const balancer = stack.add(loadBalancer, { name: `${cluster}-api`, vip_subnet_id: nodes, tags }, fronting);
  const https = stack.add(listener, {
    name: `${cluster}-api`,
    loadbalancer_id: balancer,
    protocol: "TCP",
    protocol_port: API_PORT,
  });
  const backends = stack.add(pool, {
    name: `${cluster}-api`,
    listener_id: https,
    protocol: "TCP",
    lb_method: "ROUND_ROBIN",
  });
  stack.add(monitor, { name: `${cluster}-api`, pool_id: backends, type: "TCP", delay: 10, timeout: 5, max_retries: 3 });

  for (const number of [1, 2, 3]) {
    const name = `${cluster}-master-${number}`;
    const nic = stack.add(
      port,
      { name, ...onNodes, security_group_ids: [masters], tags: [...tags, "group=masters"] },
      fronting,
    );
    stack.add(server, { name, ...machine, network: [{ port: nic }] });
    const address = nic.attr("all_fixed_ips", 0);
    stack.add(member, { name, pool_id: backends, subnet_id: nodes, address, protocol_port: API_PORT });
  }

  const name = `${cluster}-bastion`;
  const nic = stack.add(port, { name, ...onNodes, security_group_ids: [bastions], tags });
  stack.add(server, { name, ...machine, network: [{ port: nic }] });

  // A floating IP can reach a port only once the router has joined its subnet.
  const outside = { pool: external, tags };
  const dependsOn = [uplink];
  stack.add(floatingIp, { ...outside, description: name, port_id: nic }, { dependsOn, services: ["ssh"] });
  stack.add(
    floatingIp,
    { ...outside, description: `${cluster}-api`, port_id: balancer.attr("vip_port_id") },
    { dependsOn, ...fronting },
  );
};
