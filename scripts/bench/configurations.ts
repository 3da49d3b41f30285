// The HCL of each case.

/** `group` is an expression. */
export const rules = (label: string, count: number, group: string): string => `
resource "openstack_networking_secgroup_rule_v2" "${label}" {
  count             = ${count}
  security_group_id = ${group}
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 8000 + count.index
  port_range_max    = 8000 + count.index
  remote_ip_prefix  = "10.0.0.0/8"
}`;

export const networks = (copy: number, count: number): string => `
resource "openstack_networking_network_v2" "net_${copy}" {
  count = ${count}
  name  = "net-${copy}-\${count.index}"
}
resource "openstack_networking_subnet_v2" "subnet_${copy}" {
  count      = ${count}
  name       = "subnet-${copy}-\${count.index}"
  network_id = openstack_networking_network_v2.net_${copy}[count.index].id
  cidr       = "10.${copy}.\${count.index}.0/24"
}`;

const groups = (copy: number, count: number): string => `
resource "openstack_networking_secgroup_v2" "group_${copy}" {
  count = ${count}
  name  = "group-${copy}-\${count.index}"
}`;

/**
 * 650 resources. A larger project is several copies, not larger counts: an engine evaluates all of a resource's
 * instances for each reference to one, which would make the configuration itself quadratic.
 */
export const largeProject = (copy: number): string => `
${networks(copy, 5)}
${groups(copy, 10)}
${rules(`rule_${copy}`, 300, `openstack_networking_secgroup_v2.group_${copy}[count.index % 10].id`)}
resource "openstack_networking_port_v2" "port_${copy}" {
  count              = 300
  name               = "port-${copy}-\${count.index}"
  network_id         = openstack_networking_subnet_v2.subnet_${copy}[count.index % 5].network_id
  security_group_ids = [openstack_networking_secgroup_v2.group_${copy}[count.index % 10].id]
}
resource "openstack_compute_instance_v2" "server_${copy}" {
  count       = 30
  name        = "server-${copy}-\${count.index}"
  image_name  = "cirros"
  flavor_name = "m1.tiny"
  network {
    uuid = openstack_networking_subnet_v2.subnet_${copy}[count.index % 5].network_id
  }
}`;

export const ONE_NETWORK = `
resource "openstack_networking_network_v2" "only" {
  name = "only"
}`;

const edge = (subnets: number): string => `
data "openstack_networking_network_v2" "public" {
  name = "public"
}
resource "openstack_networking_router_v2" "edge" {
  name                = "edge"
  external_network_id = data.openstack_networking_network_v2.public.id
}
resource "openstack_networking_router_interface_v2" "uplink" {
  count     = ${subnets}
  router_id = openstack_networking_router_v2.edge.id
  subnet_id = openstack_networking_subnet_v2.subnet_0[count.index].id
}`;

/** Each has a port, a floating IP and a volume. */
const servers = (count: number, ports: number, subnets: number, groupCount: number): string => `
resource "openstack_networking_port_v2" "port" {
  count              = ${ports}
  name               = "port-\${count.index}"
  network_id         = openstack_networking_subnet_v2.subnet_0[count.index % ${subnets}].network_id
  security_group_ids = [openstack_networking_secgroup_v2.group_0[count.index % ${groupCount}].id]
}
resource "openstack_networking_floatingip_v2" "public" {
  count      = ${count}
  pool       = "public"
  port_id    = openstack_networking_port_v2.port[count.index].id
  depends_on = [openstack_networking_router_interface_v2.uplink]
}
resource "openstack_compute_keypair_v2" "admin" {
  name = "admin"
}
resource "openstack_compute_instance_v2" "server" {
  count       = ${count}
  name        = "server-\${count.index}"
  image_name  = "cirros"
  flavor_name = "m1.tiny"
  key_pair    = openstack_compute_keypair_v2.admin.name
  network {
    port = openstack_networking_port_v2.port[count.index].id
  }
}
resource "openstack_blockstorage_volume_v3" "data" {
  count = ${count}
  name  = "data-\${count.index}"
  size  = 1
}
resource "openstack_compute_volume_attach_v2" "data" {
  count       = ${count}
  instance_id = openstack_compute_instance_v2.server[count.index].id
  volume_id   = openstack_blockstorage_volume_v3.data[count.index].id
}`;

/** 90 resources. */
export const MIXED = `
${networks(0, 3)}
${groups(0, 5)}
${rules("rule", 35, "openstack_networking_secgroup_v2.group_0[count.index % 5].id")}
${edge(3)}
${servers(5, 19, 3, 5)}`;

export const EMPTY_POOL = `
${networks(0, 1)}
resource "openstack_lb_loadbalancer_v2" "web" {
  name          = "web"
  vip_subnet_id = openstack_networking_subnet_v2.subnet_0[0].id
}
resource "openstack_lb_listener_v2" "web" {
  loadbalancer_id = openstack_lb_loadbalancer_v2.web.id
  protocol        = "HTTP"
  protocol_port   = 80
}
resource "openstack_lb_pool_v2" "web" {
  listener_id = openstack_lb_listener_v2.web.id
  protocol    = "HTTP"
  lb_method   = "ROUND_ROBIN"
}`;

export const members = (count: number, poolId: string, subnetId: string): string => `
resource "openstack_lb_member_v2" "web" {
  count         = ${count}
  pool_id       = "${poolId}"
  subnet_id     = "${subnetId}"
  address       = "10.0.0.\${100 + count.index}"
  protocol_port = 8080
}`;

/** 28 resources: what a small team runs. */
export const EVERYDAY = `
${networks(0, 1)}
${groups(0, 2)}
${rules("rule", 6, "openstack_networking_secgroup_v2.group_0[count.index % 2].id")}
${edge(1)}
${servers(3, 3, 1, 2)}`;

/** What `lookups` finds. */
export const LOOKED_UP = `
${networks(0, 1)}
${groups(0, 10)}
resource "openstack_networking_port_v2" "port" {
  count              = 100
  name               = "port-\${count.index}"
  network_id         = openstack_networking_subnet_v2.subnet_0[0].network_id
  security_group_ids = [openstack_networking_secgroup_v2.group_0[count.index % 10].id]
}`;

export const lookups = (count: number): string => `
data "openstack_networking_port_v2" "port" {
  count = ${count / 2}
  name  = "port-\${count.index % 100}"
}
data "openstack_networking_secgroup_v2" "group" {
  count = ${count / 4}
  name  = "group-0-\${count.index % 10}"
}
data "openstack_networking_network_v2" "network" {
  count = ${count / 8}
  name  = "net-0-0"
}
data "openstack_images_image_v2" "image" {
  count = ${count / 8}
  name  = "cirros"
}`;

export const managedPorts = (networkId: string): string => `
${groups(0, 1)}
resource "openstack_networking_port_manage_v2" "all" {
  filter {
    network_id = "${networkId}"
  }
  security_group_ids = [openstack_networking_secgroup_v2.group_0[0].id]
  tags               = ["managed"]
}`;

export const singleRules = (count: number): string =>
  groups(0, 1) + rules("rule", count, "openstack_networking_secgroup_v2.group_0[0].id");

export const ruleSet = (count: number): string => `
${groups(0, 1)}
resource "openstack_networking_secgroup_rules_v2" "all" {
  security_group_id = openstack_networking_secgroup_v2.group_0[0].id
  dynamic "rule" {
    for_each = range(${count})
    content {
      direction        = "ingress"
      ethertype        = "IPv4"
      protocol         = "tcp"
      port_range_min   = 8000 + rule.value
      port_range_max   = 8000 + rule.value
      remote_ip_prefix = "10.0.0.0/8"
    }
  }
}`;
