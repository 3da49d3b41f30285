# A server with a data volume on a private network, and a floating IP at which the outside reaches it over HTTPS.
# Credentials come from OS_* variables, or from clouds.yaml through OS_CLOUD.

terraform {
  required_providers {
    openstack = {
      source  = "terraform-provider-openstack/openstack"
      version = "~> 3.4"
    }
  }
}

variable "external_network" {
  description = "Name of the network that floating IPs come from."
  type        = string
  default     = "public"
}

variable "image" {
  description = "Name of the image that the server boots."
  type        = string
  default     = "cirros"
}

variable "flavor" {
  description = "Name of the server's flavor."
  type        = string
  default     = "m1.tiny"
}

data "openstack_networking_network_v2" "external" {
  name     = var.external_network
  external = true
}

resource "openstack_networking_network_v2" "web" {
  name = "web"
  tags = ["example"]
}

resource "openstack_networking_subnet_v2" "web" {
  name       = "web"
  network_id = openstack_networking_network_v2.web.id
  cidr       = "10.20.0.0/24"
}

resource "openstack_networking_router_v2" "edge" {
  name                = "edge"
  external_network_id = data.openstack_networking_network_v2.external.id
}

resource "openstack_networking_router_interface_v2" "web" {
  router_id = openstack_networking_router_v2.edge.id
  subnet_id = openstack_networking_subnet_v2.web.id
}

resource "openstack_networking_secgroup_v2" "web" {
  name        = "web"
  description = "HTTPS from anywhere"
}

resource "openstack_networking_secgroup_rule_v2" "https" {
  security_group_id = openstack_networking_secgroup_v2.web.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 443
  port_range_max    = 443
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "openstack_compute_instance_v2" "web" {
  name            = "web"
  image_name      = var.image
  flavor_name     = var.flavor
  security_groups = [openstack_networking_secgroup_v2.web.id]

  network {
    # Through the subnet, so that the subnet is made first and destroyed last.
    uuid        = openstack_networking_subnet_v2.web.network_id
    fixed_ip_v4 = "10.20.0.10"
  }
}

resource "openstack_blockstorage_volume_v3" "data" {
  name = "web-data"
  size = 1
}

resource "openstack_compute_volume_attach_v2" "data" {
  instance_id = openstack_compute_instance_v2.web.id
  volume_id   = openstack_blockstorage_volume_v3.data.id
}

resource "openstack_networking_floatingip_v2" "web" {
  pool    = data.openstack_networking_network_v2.external.name
  port_id = openstack_compute_instance_v2.web.network[0].port

  # The port is reachable only once the router joins its subnet.
  depends_on = [openstack_networking_router_interface_v2.web]
}

output "public_address" {
  value = openstack_networking_floatingip_v2.web.address
}

output "private_address" {
  value = openstack_compute_instance_v2.web.access_ip_v4
}
