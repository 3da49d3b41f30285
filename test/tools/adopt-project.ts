// A project with every type that adopt covers, under awkward names.
import { PUBLIC_KEY } from "../scenarios/compute/public-key.ts";

export const SECRETS = ["hunter2-user-data", "hunter2-metadata", "hunter2-admin", "hunter2-url"];

export const PROJECT = String.raw`
data "openstack_networking_network_v2" "public" { name = "public" }
data "openstack_images_image_v2" "cirros" { name = "cirros" }
data "openstack_networking_secgroup_v2" "default" { name = "default" }
locals {
  net    = openstack_networking_network_v2.a.id
  subnet = openstack_networking_subnet_v2.a.id
  image  = data.openstack_images_image_v2.cirros.id
}
resource "openstack_networking_network_v2" "a" {
  name        = "1 Café \"net\""
  description = "$${"$"}{file(\"x\")} %%{ if } \\ \n second line"
  tags        = ["prod"]
}
resource "openstack_networking_network_v2" "twin" {
  count                 = 2
  name                  = "twin"
  mtu                   = 1400
  port_security_enabled = false
}
resource "openstack_networking_subnet_v2" "a" {
  network_id = local.net
  cidr       = "10.1.0.0/24"
}
resource "openstack_networking_subnet_v2" "b" {
  name       = "b"
  network_id = openstack_networking_network_v2.twin[0].id
  cidr       = "10.2.0.0/24"
  no_gateway = true
  allocation_pool {
    start = "10.2.0.100"
    end   = "10.2.0.150"
  }
}
resource "openstack_networking_subnet_v2" "v6" {
  network_id = openstack_networking_network_v2.twin[1].id
  cidr       = "fd00::/64"
  ip_version = 6
}
resource "openstack_networking_subnet_route_v2" "a" {
  subnet_id        = local.subnet
  destination_cidr = "10.8.0.0/24"
  next_hop         = "10.1.0.250"
}
resource "openstack_networking_router_v2" "a" {
  name                = "edge"
  external_network_id = data.openstack_networking_network_v2.public.id
}
resource "openstack_networking_router_interface_v2" "a" {
  router_id = openstack_networking_router_v2.a.id
  subnet_id = local.subnet
}
resource "openstack_networking_port_v2" "leg" {
  network_id = openstack_networking_network_v2.twin[0].id
  fixed_ip {
    subnet_id  = openstack_networking_subnet_v2.b.id
    ip_address = "10.2.0.5"
  }
}
resource "openstack_networking_router_interface_v2" "b" {
  router_id = openstack_networking_router_v2.a.id
  port_id   = openstack_networking_port_v2.leg.id
}
resource "openstack_networking_router_route_v2" "a" {
  router_id        = openstack_networking_router_interface_v2.a.router_id
  destination_cidr = "10.9.0.0/24"
  next_hop         = "10.1.0.251"
}
resource "openstack_networking_secgroup_v2" "web" { name = "web" }
resource "openstack_networking_secgroup_v2" "loud" { name = "\u001b[31m\u009bloud" }
resource "openstack_networking_secgroup_v2" "closed" {
  name                 = "\u001b[2Jclosed"
  delete_default_rules = true
}
resource "openstack_networking_secgroup_rule_v2" "a" {
  for_each          = { web = openstack_networking_secgroup_v2.web.id, default = data.openstack_networking_secgroup_v2.default.id }
  security_group_id = each.value
  remote_group_id   = openstack_networking_secgroup_v2.closed.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 443
  port_range_max    = 443
}
resource "openstack_networking_port_v2" "db" {
  name               = "db"
  network_id         = local.net
  security_group_ids = [openstack_networking_secgroup_v2.closed.id]
  fixed_ip { subnet_id = local.subnet }
  allowed_address_pairs { ip_address = "10.1.0.240" }
}
resource "openstack_compute_keypair_v2" "a" {
  name       = "ops"
  public_key = ${JSON.stringify(PUBLIC_KEY)}
}
resource "openstack_compute_keypair_v2" "unused" {
  name       = "unused"
  public_key = ${JSON.stringify(PUBLIC_KEY)}
}
resource "openstack_networking_port_manage_v2" "web" {
  port_ids = [openstack_compute_instance_v2.web.network[0].port]
  allowed_address_pairs { ip_address = "10.1.0.241" }
}
resource "openstack_compute_servergroup_v2" "a" {
  name     = "spread"
  policies = ["soft-anti-affinity"]
}
resource "openstack_compute_instance_v2" "web" {
  name            = "web-1"
  flavor_name     = "m1.tiny"
  image_id        = local.image
  key_pair        = openstack_compute_keypair_v2.a.name
  security_groups = [openstack_networking_secgroup_v2.web.name]
  user_data       = "hunter2-user-data"
  admin_pass      = "hunter2-admin"
  metadata        = { "a role" = "web" }
  network { uuid = openstack_networking_subnet_v2.a.network_id }
  scheduler_hints { group = openstack_compute_servergroup_v2.a.id }
}
resource "openstack_compute_instance_v2" "db" {
  name        = "db"
  flavor_name = "m1.tiny"
  metadata    = { db_password = "hunter2-metadata", DATABASE_URL = "postgres://app:hunter2-url@db/app", token_ttl = "60" }
  network { port = openstack_networking_port_v2.db.id }
  block_device {
    source_type           = "image"
    destination_type      = "volume"
    uuid                  = local.image
    volume_size           = 1
    delete_on_termination = true
  }
}
resource "openstack_blockstorage_volume_v3" "archive" {
  name = "archive"
  size = 1
}
resource "openstack_blockstorage_snapshot_v3" "archive" {
  name      = "first"
  volume_id = openstack_blockstorage_volume_v3.archive.id
}
resource "openstack_blockstorage_backup_v3" "archive" {
  name      = "offsite"
  volume_id = openstack_blockstorage_volume_v3.archive.id
}
resource "openstack_blockstorage_volume_v3" "root" {
  name     = "root"
  size     = 1
  image_id = local.image
}
resource "openstack_compute_instance_v2" "pet" {
  name        = "pet"
  flavor_name = "m1.tiny"
  power_state = "shutoff"
  metadata    = { api_key = "hunter2-metadata" }
  network { uuid = openstack_networking_subnet_v2.a.network_id }
  block_device {
    source_type = "volume"
    uuid        = openstack_blockstorage_volume_v3.root.id
  }
}
resource "openstack_blockstorage_volume_v3" "data" {
  name = "data"
  size = 2
}
resource "openstack_compute_volume_attach_v2" "a" {
  instance_id = openstack_compute_instance_v2.web.id
  volume_id   = openstack_blockstorage_volume_v3.data.id
}
resource "openstack_networking_floatingip_v2" "a" {
  for_each   = { web = openstack_compute_instance_v2.web.network[0].port, lb = openstack_lb_loadbalancer_v2.a.vip_port_id, spare = null }
  pool       = "public"
  port_id    = each.value
  depends_on = [openstack_networking_router_interface_v2.a]
}
resource "openstack_lb_loadbalancer_v2" "a" {
  name          = "front"
  vip_subnet_id = local.subnet
}
resource "openstack_lb_listener_v2" "a" {
  loadbalancer_id = openstack_lb_loadbalancer_v2.a.id
  protocol        = "HTTP"
  protocol_port   = 80
}
resource "openstack_lb_pool_v2" "a" {
  listener_id = openstack_lb_listener_v2.a.id
  protocol    = "HTTP"
  lb_method   = "ROUND_ROBIN"
}
resource "openstack_lb_member_v2" "a" {
  pool_id       = openstack_lb_pool_v2.a.id
  address       = "10.1.0.77"
  protocol_port = 8080
  weight        = 0
}
resource "openstack_lb_monitor_v2" "a" {
  pool_id     = openstack_lb_pool_v2.a.id
  type        = "HTTP"
  delay       = 5
  timeout     = 3
  max_retries = 2
}
resource "openstack_lb_l7policy_v2" "a" {
  listener_id = openstack_lb_listener_v2.a.id
  action      = "REJECT"
}
resource "openstack_lb_l7rule_v2" "a" {
  l7policy_id  = openstack_lb_l7policy_v2.a.id
  type         = "PATH"
  compare_type = "STARTS_WITH"
  value        = "/admin"
}
resource "openstack_sharedfilesystem_sharenetwork_v2" "a" {
  name              = "files"
  neutron_net_id    = local.net
  neutron_subnet_id = local.subnet
}
resource "openstack_sharedfilesystem_share_v2" "a" {
  name             = "home"
  share_proto      = "NFS"
  size             = 1
  share_network_id = openstack_sharedfilesystem_sharenetwork_v2.a.id
}
resource "openstack_sharedfilesystem_share_access_v2" "a" {
  share_id     = openstack_sharedfilesystem_share_v2.a.id
  access_type  = "ip"
  access_to    = "10.1.0.0/24"
  access_level = "rw"
}
`;
