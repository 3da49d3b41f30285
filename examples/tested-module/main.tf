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
    uuid = data.openstack_networking_network_v2.external.id
  }

  scheduler_hints {
    group = openstack_compute_servergroup_v2.web.id
  }
}

output "addresses" {
  value = openstack_compute_instance_v2.web[*].access_ip_v4
}
