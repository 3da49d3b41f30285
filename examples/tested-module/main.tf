terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

variable "name" {
  type = string
}

variable "servers" {
  type    = number
  default = 2
}

data "openstack_networking_network_v2" "external" {
  name = "Ext-Net"
}

resource "openstack_networking_network_v2" "web" {
  name = var.name
}

resource "openstack_networking_subnet_v2" "web" {
  network_id = openstack_networking_network_v2.web.id
  cidr       = "10.0.0.0/24"
}

resource "openstack_networking_router_v2" "web" {
  name                = var.name
  external_network_id = data.openstack_networking_network_v2.external.id
}

resource "openstack_networking_router_interface_v2" "web" {
  router_id = openstack_networking_router_v2.web.id
  subnet_id = openstack_networking_subnet_v2.web.id
}

resource "openstack_networking_port_v2" "web" {
  count      = var.servers
  network_id = openstack_networking_network_v2.web.id

  fixed_ip {
    subnet_id = openstack_networking_router_interface_v2.web.subnet_id
  }
}

resource "openstack_networking_floatingip_v2" "web" {
  count   = var.servers
  pool    = data.openstack_networking_network_v2.external.name
  port_id = openstack_networking_port_v2.web[count.index].id
}

resource "openstack_compute_servergroup_v2" "web" {
  name     = var.name
  policies = ["anti-affinity"]
}

resource "openstack_compute_instance_v2" "web" {
  count             = var.servers
  name              = "${var.name}-${count.index}"
  flavor_name       = "b3-8"
  image_name        = "Debian 13"
  availability_zone = "par-a"

  network {
    port = openstack_networking_port_v2.web[count.index].id
  }

  scheduler_hints {
    group = openstack_compute_servergroup_v2.web.id
  }
}

output "addresses" {
  value = openstack_networking_floatingip_v2.web[*].address
}
