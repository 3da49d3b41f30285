# An NFS share on a private network, with a security group on the ports that Manila creates for it.
# Credentials come from OS_* variables, or from clouds.yaml through OS_CLOUD.

terraform {
  required_providers {
    openstack = {
      source  = "terraform-provider-openstack/openstack"
      version = "~> 3.4"
    }
  }
}

variable "name" {
  description = "Name of everything that this creates."
  type        = string
  default     = "files"
}

resource "openstack_networking_network_v2" "private" {
  name = var.name
}

resource "openstack_networking_subnet_v2" "storage" {
  name       = var.name
  network_id = openstack_networking_network_v2.private.id
  cidr       = "10.20.0.0/24"
}

resource "openstack_sharedfilesystem_sharenetwork_v2" "storage" {
  name              = var.name
  neutron_net_id    = openstack_networking_network_v2.private.id
  neutron_subnet_id = openstack_networking_subnet_v2.storage.id
}

resource "openstack_sharedfilesystem_share_v2" "files" {
  name             = var.name
  share_proto      = "NFS"
  size             = 1
  share_network_id = openstack_sharedfilesystem_sharenetwork_v2.storage.id
}

resource "openstack_networking_secgroup_v2" "nfs" {
  name = var.name
}

resource "openstack_networking_secgroup_rule_v2" "from_subnet" {
  security_group_id = openstack_networking_secgroup_v2.nfs.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 2049
  port_range_max    = 2049
  remote_ip_prefix  = openstack_networking_subnet_v2.storage.cidr
}

resource "openstack_networking_port_manage_v2" "share_ports" {
  filter {
    network_id   = openstack_networking_network_v2.private.id
    device_owner = "manila:share"
  }

  security_group_ids = [openstack_networking_secgroup_v2.nfs.id]

  # Manila creates the ports with the first share.
  depends_on = [openstack_sharedfilesystem_share_v2.files]
}

output "share_addresses" {
  value = flatten(openstack_networking_port_manage_v2.share_ports.ports[*].all_fixed_ips)
}
