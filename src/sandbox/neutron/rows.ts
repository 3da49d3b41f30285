// What is stored for each kind of object. Replies add what can be derived.
import type { Version } from "../core/ip.ts";
import type { Json } from "../core/json.ts";

export interface Standard {
  id: string;
  project_id: string;
  description: string | null;
  tags: string[];
  created_at: string;
  updated_at: string;
  revision_number: number;
}

export interface Route {
  destination: string;
  nexthop: string;
}

export interface FixedIp {
  subnet_id: string;
  ip_address: string;
}

export interface Pool {
  start: string;
  end: string;
}

export interface Network extends Standard {
  name: string;
  admin_state_up: boolean;
  status: string;
  mtu: number;
  shared: boolean;
  "router:external": boolean;
  is_default: boolean;
  port_security_enabled: boolean;
  vlan_transparent: boolean;
  dns_domain: string;
  qos_policy_id: string | null;
  availability_zone_hints: string[];
}

export interface Segment extends Standard {
  name: string | null;
  network_id: string;
  network_type: string;
  physical_network: string | null;
  segmentation_id: number | null;
}

export interface Subnet extends Standard {
  name: string;
  network_id: string;
  ip_version: Version;
  cidr: string;
  gateway_ip: string | null;
  allocation_pools: Pool[];
  enable_dhcp: boolean;
  ipv6_ra_mode: string | null;
  ipv6_address_mode: string | null;
  host_routes: Route[];
  dns_nameservers: string[];
  dns_publish_fixed_ip: boolean;
  service_types: string[];
  subnetpool_id: string | null;
  segment_id: string | null;
}

export interface DhcpOption {
  opt_name: string;
  opt_value: string;
  ip_version: Version;
}

export interface Port extends Standard {
  name: string;
  network_id: string;
  mac_address: string;
  admin_state_up: boolean;
  status: string;
  device_id: string;
  device_owner: string;
  fixed_ips: FixedIp[];
  ip_allocation: string;
  security_groups: string[];
  port_security_enabled: boolean;
  allowed_address_pairs: { ip_address: string; mac_address: string }[];
  extra_dhcp_opts: DhcpOption[];
  "binding:vnic_type": string;
  "binding:host_id": string;
  "binding:profile": Json;
  dns_name: string;
  dns_domain: string;
  qos_policy_id: string | null;
}

export interface Router extends Standard {
  name: string;
  admin_state_up: boolean;
  status: string;
  distributed: boolean;
  ha: boolean;
  availability_zone_hints: string[];
  flavor_id: string | null;
  routes: Route[];
  gateway: { port_id: string; enable_snat: boolean; qos_policy_id: string | null } | null;
}

export interface FloatingIp extends Standard {
  floating_ip_address: string;
  floating_network_id: string;
  router_id: string | null;
  port_id: string | null;
  fixed_ip_address: string | null;
  status: string;
  dns_name: string;
  dns_domain: string;
  qos_policy_id: string | null;
}

export interface SecurityGroup extends Standard {
  name: string;
  stateful: boolean;
}

export interface Rule extends Standard {
  security_group_id: string;
  direction: string;
  ethertype: string;
  protocol: string | null;
  port_range_min: number | null;
  port_range_max: number | null;
  remote_ip_prefix: string | null;
  remote_group_id: string | null;
  remote_address_group_id: string | null;
}

export interface QosPolicy extends Standard {
  name: string;
  shared: boolean;
  is_default: boolean;
}

/** An object whose path is below another's. */
export interface Child extends Standard {
  parent_id: string;
}

export const QOS_RULE_TYPES = ["bandwidth_limit", "dscp_marking", "minimum_bandwidth"] as const;
export type QosRuleType = (typeof QOS_RULE_TYPES)[number];

export interface QosRule extends Child {
  type: QosRuleType;
  settings: Json;
}

export interface PortForwarding extends Child {
  protocol: string;
  external_port: number;
  internal_port: number;
  internal_port_id: string;
  internal_ip_address: string;
}

export interface SubPort {
  port_id: string;
  segmentation_type: string;
  segmentation_id: number;
}

export interface Trunk extends Standard {
  name: string;
  admin_state_up: boolean;
  status: string;
  port_id: string;
  sub_ports: SubPort[];
}

export interface SubnetPool extends Standard {
  name: string;
  prefixes: string[];
  ip_version: Version;
  min_prefixlen: number;
  max_prefixlen: number;
  default_prefixlen: number;
  /** Kept, but not enforced. */
  default_quota?: number;
  shared: boolean;
  is_default: boolean;
}

export interface AddressGroup extends Standard {
  name: string;
  addresses: string[];
}
