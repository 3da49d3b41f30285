// The resources that the pairs edit, and the limits that each can meet.
import { cinder, designate, keyPairs, type Limit, manila, neutron, nova, octavia } from "./limits.ts";

export interface Subject {
  readonly type: string;
  /** What it needs beside it. `unique` is a label that no other project has. */
  base?(unique: string): string;
  /** The arguments. `each.key` is a number that is never used again, and `each.value` a size from 1 up. */
  body(unique: string): string;
  readonly limits: readonly Limit[];
  /** The largest size to which it can grow in place. */
  readonly growsTo?: number;
  /** Two of one key cannot exist at once, so it cannot be created before it is destroyed. */
  readonly isUnique?: boolean;
}

const network = (): string => `
  resource "openstack_networking_network_v2" "base" {}
  resource "openstack_networking_subnet_v2" "base" {
    network_id = openstack_networking_network_v2.base.id
    cidr       = "10.0.0.0/24"
  }`;
const NETWORK = "openstack_networking_subnet_v2.base.network_id";

const pool = (): string => `${network()}
  resource "openstack_lb_loadbalancer_v2" "base" { vip_subnet_id = openstack_networking_subnet_v2.base.id }
  resource "openstack_lb_pool_v2" "base" {
    loadbalancer_id = openstack_lb_loadbalancer_v2.base.id
    protocol        = "TCP"
    lb_method       = "ROUND_ROBIN"
  }`;

const server = (more: string): string => `
  name        = "s\${each.key}"
  flavor_name = ["m1.tiny", "m1.small", "m1.medium"][each.value - 1]
  ${more}`;

export const SUBJECTS: readonly Subject[] = [
  {
    type: "compute_instance_v2",
    base: network,
    body: () => server(`image_name = "cirros"\nnetwork { uuid = ${NETWORK} }`),
    limits: [nova("instances"), nova("cores"), nova("ram", 1024), neutron("port")],
    growsTo: 3,
  },
  {
    type: "blockstorage_volume_v3",
    body: () => "size = each.value",
    limits: [cinder("volumes"), cinder("gigabytes"), cinder("volumes___DEFAULT__"), cinder("gigabytes___DEFAULT__")],
    growsTo: 5,
  },
  {
    type: "networking_secgroup_v2",
    base: network,
    body: () => 'name = "g${each.key}"',
    limits: [neutron("security_group"), neutron("security_group_rule", 2)],
  },
  {
    type: "compute_instance_v2",
    base: () => `${network()}\ndata "openstack_images_image_v2" "base" { name = "cirros" }`,
    body: () =>
      server(`network { uuid = ${NETWORK} }
        block_device {
          source_type           = "image"
          destination_type      = "volume"
          uuid                  = data.openstack_images_image_v2.base.id
          volume_size           = 2
          delete_on_termination = true
        }`),
    limits: [cinder("volumes"), cinder("gigabytes", 2), nova("cores")],
  },
  { type: "networking_port_v2", base: network, body: () => `network_id = ${NETWORK}`, limits: [neutron("port")] },
  { type: "networking_network_v2", body: () => "", limits: [neutron("network")] },
  { type: "networking_router_v2", body: () => "", limits: [neutron("router")] },
  { type: "networking_floatingip_v2", body: () => 'pool = "public"', limits: [neutron("floatingip")] },
  {
    type: "networking_secgroup_rule_v2",
    base: () => 'resource "openstack_networking_secgroup_v2" "base" { name = "base" }',
    body: () => `
      security_group_id = openstack_networking_secgroup_v2.base.id
      direction         = "ingress"
      ethertype         = "IPv4"
      remote_ip_prefix  = "10.\${each.key}.0.0/16"`,
    limits: [neutron("security_group_rule")],
    isUnique: true,
  },
  {
    type: "blockstorage_snapshot_v3",
    base: () => 'resource "openstack_blockstorage_volume_v3" "base" { size = 2 }',
    body: () => "volume_id = openstack_blockstorage_volume_v3.base.id",
    limits: [cinder("snapshots"), cinder("gigabytes", 2), cinder("snapshots___DEFAULT__")],
  },
  {
    type: "sharedfilesystem_share_v2",
    body: () => 'name = "s${each.key}"\nshare_proto = "NFS"\nshare_type = "serverless"\nsize = each.value',
    limits: [manila("shares"), manila("gigabytes")],
    growsTo: 5,
  },
  {
    type: "lb_loadbalancer_v2",
    base: network,
    body: () => "vip_subnet_id = openstack_networking_subnet_v2.base.id",
    limits: [octavia("loadbalancer", "loadbalancers"), neutron("port")],
  },
  {
    type: "lb_member_v2",
    base: pool,
    body: () => 'pool_id = openstack_lb_pool_v2.base.id\naddress = "10.0.0.200"\nprotocol_port = 1000 + each.key',
    limits: [octavia("member", "pools", "members")],
    isUnique: true,
  },
  {
    type: "dns_zone_v2",
    body: (unique) => `name = "z\${each.key}.${unique}.example."\nemail = "a@example.org"`,
    limits: [designate("zones", "zones")],
    isUnique: true,
  },
  {
    type: "dns_recordset_v2",
    base: (unique) =>
      `resource "openstack_dns_zone_v2" "base" {\nname = "${unique}.example."\nemail = "a@example.org"\n}`,
    body: (unique) => `
      zone_id = openstack_dns_zone_v2.base.id
      name    = "r\${each.key}.${unique}.example."
      type    = "A"
      records = ["192.0.2.1"]`,
    limits: [designate("zone_recordsets", "recordsets")],
    isUnique: true,
  },
  { type: "compute_keypair_v2", body: () => 'name = "k${each.key}"', limits: [keyPairs], isUnique: true },
  {
    type: "compute_servergroup_v2",
    body: () => 'name = "g${each.key}"\npolicies = ["affinity"]',
    limits: [nova("server_groups")],
  },
];
