# 100 resources. targets.ts holds the counts of those that have no name.

# Two states apply this at once. They differ only where a name must be unique.
variable "state" {}

data "openstack_networking_network_v2" "public" {
  name = "public"
}

resource "openstack_networking_network_v2" "net" {
  count = 4
  name  = "net-${count.index}"
  tags  = ["storm", "net-${count.index}"]
}

resource "openstack_networking_subnet_v2" "subnet" {
  count      = 4
  name       = "subnet-${count.index}"
  network_id = openstack_networking_network_v2.net[count.index].id
  cidr       = "10.0.${count.index}.0/24"
  tags       = ["storm"]
}

resource "openstack_networking_router_v2" "router" {
  count               = 2
  name                = "router-${count.index}"
  external_network_id = count.index == 0 ? data.openstack_networking_network_v2.public.id : null
  tags                = ["storm"]
}

resource "openstack_networking_router_interface_v2" "interface" {
  count     = 4
  router_id = openstack_networking_router_v2.router[count.index < 3 ? 0 : 1].id
  subnet_id = openstack_networking_subnet_v2.subnet[count.index].id
}

resource "openstack_networking_router_route_v2" "shared" {
  count            = 8
  router_id        = openstack_networking_router_interface_v2.interface[0].router_id
  destination_cidr = "10.1.${count.index}.0/24"
  next_hop         = "10.0.0.250"
}

resource "openstack_networking_subnet_route_v2" "shared" {
  count            = 8
  subnet_id        = openstack_networking_subnet_v2.subnet[1].id
  destination_cidr = "10.2.${count.index}.0/24"
  next_hop         = "10.0.1.250"
}

resource "openstack_networking_secgroup_v2" "group" {
  count = 6
  name  = "group-${count.index}"
  tags  = ["storm"]
}

resource "openstack_networking_secgroup_rule_v2" "rule" {
  count             = 30
  security_group_id = openstack_networking_secgroup_v2.group[count.index % 6].id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 8000 + count.index
  port_range_max    = 8000 + count.index
  remote_ip_prefix  = "10.0.0.0/16"
}

resource "openstack_networking_port_v2" "nameless" {
  count      = 12
  network_id = openstack_networking_subnet_v2.subnet[1].network_id
}

resource "openstack_networking_port_v2" "shared" {
  name       = "shared"
  network_id = openstack_networking_subnet_v2.subnet[3].network_id
  tags       = ["storm", "shared"]
}

resource "openstack_networking_port_secgroup_associate_v2" "shared" {
  count              = 5
  port_id            = openstack_networking_port_v2.shared.id
  security_group_ids = [openstack_networking_secgroup_v2.group[count.index].id]
}

resource "openstack_networking_port_v2" "server" {
  name               = "server"
  network_id         = openstack_networking_subnet_v2.subnet[0].network_id
  security_group_ids = [openstack_networking_secgroup_v2.group[5].id]
}

resource "openstack_networking_floatingip_v2" "nameless" {
  count = 3
  pool  = "public"
}

resource "openstack_networking_floatingip_associate_v2" "server" {
  floating_ip = openstack_networking_floatingip_v2.nameless[0].address
  port_id     = openstack_networking_port_v2.server.id
  depends_on  = [openstack_networking_router_interface_v2.interface]
}

resource "openstack_compute_keypair_v2" "generated" {
  name = "generated-${var.state}"
}

resource "openstack_compute_servergroup_v2" "together" {
  name     = "together"
  policies = ["affinity"]
}

resource "openstack_compute_instance_v2" "server" {
  count       = 2
  name        = "server-${count.index}"
  image_name  = "cirros"
  flavor_name = "m1.tiny"
  key_pair    = openstack_compute_keypair_v2.generated.name

  network {
    port = count.index == 0 ? openstack_networking_port_v2.server.id : null
    uuid = count.index == 0 ? null : openstack_networking_subnet_v2.subnet[0].network_id
  }

  scheduler_hints {
    group = openstack_compute_servergroup_v2.together.id
  }
}

resource "openstack_blockstorage_volume_v3" "volume" {
  count = 2
  name  = "volume-${count.index}"
  size  = 1
}

resource "openstack_compute_volume_attach_v2" "data" {
  instance_id = openstack_compute_instance_v2.server[1].id
  volume_id   = openstack_blockstorage_volume_v3.volume[0].id
}

resource "openstack_lb_loadbalancer_v2" "web" {
  name          = "web"
  vip_subnet_id = openstack_networking_subnet_v2.subnet[2].id
}

resource "openstack_lb_listener_v2" "web" {
  name            = "web"
  loadbalancer_id = openstack_lb_loadbalancer_v2.web.id
  protocol        = "HTTP"
  protocol_port   = 80
}

resource "openstack_lb_pool_v2" "web" {
  name        = "web"
  listener_id = openstack_lb_listener_v2.web.id
  protocol    = "HTTP"
  lb_method   = "ROUND_ROBIN"
}

resource "openstack_lb_member_v2" "web" {
  name          = "web"
  pool_id       = openstack_lb_pool_v2.web.id
  address       = "10.0.2.250"
  protocol_port = 8080
}
