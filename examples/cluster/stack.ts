// A control plane: masters with a data volume each, behind a load balancer, and a bastion to reach them through.
//
//   stackwright converge examples/cluster/stack.ts
//   CLUSTER_SIZE=5 stackwright converge examples/cluster/stack.ts
import {
  dnsZone,
  floatingIp,
  listener,
  loadBalancer,
  member,
  monitor,
  named,
  network,
  pool,
  port,
  recordSet,
  router,
  routerInterface,
  type Stack,
  securityGroup,
  securityGroupRule,
  server,
  subnet,
  volume,
  volumeAttachment,
} from "stackwright";

export interface Cluster {
  name: string;
  external: string;
  image: string;
  flavor: string;
  size: number;
  /** What the masters' security group is called, and what it was called before. */
  group: string;
  formerGroup?: string | undefined;
  /** With its final dot. Without one, the cluster has no DNS records. */
  domain?: string | undefined;
}

const { env } = process;
const settings: Cluster = {
  name: env.CLUSTER_NAME ?? "demo",
  external: env.CLUSTER_EXTERNAL_NETWORK ?? "public",
  image: env.CLUSTER_IMAGE ?? "cirros",
  flavor: env.CLUSTER_FLAVOR ?? "m1.tiny",
  size: Number(env.CLUSTER_SIZE ?? 3),
  group: env.CLUSTER_GROUP ?? "masters",
  formerGroup: env.CLUSTER_FORMER_GROUP,
  domain: env.CLUSTER_DOMAIN,
};

// Each object is marked with this name, so several clusters can share a project.
export const name = settings.name;

const CIDR = "10.9.0.0/24";
const API_PORT = 6443;

export default (stack: Stack, given: Cluster = settings): void => {
  const { name: cluster, external, image, flavor, size, group, formerGroup, domain } = given;
  // A misspelt size must not read as a cluster with no masters.
  if (!Number.isInteger(size) || size < 1) throw new Error("CLUSTER_SIZE must be a whole number above 0.");
  const tags = [`cluster=${cluster}`];
  const net = stack.add(network, { name: cluster, tags });
  const nodes = stack.add(subnet, { name: `${cluster}-nodes`, network_id: net, cidr: CIDR, tags });
  const edge = stack.add(router, { name: cluster, external_network_id: named(network, external), tags });
  const uplink = stack.add(routerInterface, { router_id: edge, subnet_id: nodes });

  const formerName = formerGroup && `${cluster}-${formerGroup}`;
  const masters = stack.add(securityGroup, { name: `${cluster}-${group}`, tags }, { formerName });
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

  const zone = domain ? stack.add(dnsZone, { name: domain, email: `hostmaster@${domain.slice(0, -1)}` }) : undefined;

  for (let number = 1; number <= size; number++) {
    const name = `${cluster}-master-${number}`;
    const nic = stack.add(
      port,
      { name, ...onNodes, security_group_ids: [masters], tags: [...tags, "group=masters"] },
      fronting,
    );
    // The port and the volume are declared apart from the server, so they outlive it when it is replaced.
    const master = stack.add(server, { name, ...machine, network: [{ port: nic }] });
    const data = stack.add(volume, { name: `${name}-data`, size: 1 });
    stack.add(volumeAttachment, { instance_id: master, volume_id: data });
    const address = nic.attr("all_fixed_ips", 0);
    stack.add(member, { name, pool_id: backends, subnet_id: nodes, address, protocol_port: API_PORT });
    if (zone)
      stack.add(recordSet, { zone_id: zone, name: `master-${number}.${domain}`, type: "A", records: [address] });
  }

  const name = `${cluster}-bastion`;
  const nic = stack.add(port, { name, ...onNodes, security_group_ids: [bastions], tags });
  stack.add(server, { name, ...machine, network: [{ port: nic }] });

  // A floating IP can reach a port only once the router has joined its subnet.
  const outside = { pool: external, tags };
  const dependsOn = [uplink];
  stack.add(floatingIp, { ...outside, description: name, port_id: nic }, { dependsOn, services: ["ssh"] });
  const api = stack.add(
    floatingIp,
    { ...outside, description: `${cluster}-api`, port_id: balancer.attr("vip_port_id") },
    { dependsOn, ...fronting },
  );
  if (zone) stack.add(recordSet, { zone_id: zone, name: `api.${domain}`, type: "A", records: [api.attr("address")] });
};
