resource "openstack_networking_quota_v2" "neutron" {
  count       = local.singleton
  project_id  = var.project_id
  rbac_policy = 50
  subnetpool  = 20
}

resource "openstack_networking_address_group_v2" "neutron" {
  name      = "${var.name}-neutron-group"
  addresses = ["192.0.2.0/24", "2001:db8::/48"]
}

resource "openstack_networking_addressscope_v2" "neutron" {
  name = "${var.name}-neutron-scope"
}

resource "openstack_networking_subnetpool_v2" "neutron" {
  name             = "${var.name}-neutron-pool"
  address_scope_id = openstack_networking_addressscope_v2.neutron.id
  prefixes         = ["10.201.1.0/24", "10.201.0.0/24"]
  tags             = ["storm"]
}

resource "openstack_networking_qos_policy_v2" "neutron" {
  name = "${var.name}-neutron-policy"
  tags = ["storm"]
}

resource "openstack_networking_qos_bandwidth_limit_rule_v2" "neutron" {
  qos_policy_id = openstack_networking_qos_policy_v2.neutron.id
  max_kbps      = 3000
}

resource "openstack_networking_qos_dscp_marking_rule_v2" "neutron" {
  qos_policy_id = openstack_networking_qos_policy_v2.neutron.id
  dscp_mark     = 26
}

resource "openstack_networking_qos_minimum_bandwidth_rule_v2" "neutron" {
  qos_policy_id = openstack_networking_qos_policy_v2.neutron.id
  min_kbps      = 200
}

resource "openstack_networking_rbac_policy_v2" "neutron" {
  object_type   = "address_group"
  object_id     = openstack_networking_address_group_v2.neutron.id
  action        = "access_as_shared"
  target_tenant = var.project_id
}

resource "openstack_networking_network_v2" "neutron" {
  name = "${var.name}-neutron-net"
}

resource "openstack_networking_network_v2" "neutron_segmented" {
  name = "${var.name}-neutron-segmented"
}

resource "openstack_networking_segment_v2" "neutron" {
  name             = "${var.name}-neutron-segment"
  network_id       = openstack_networking_network_v2.neutron_segmented.id
  network_type     = "vlan"
  physical_network = "physnet2"
}

resource "openstack_networking_subnet_v2" "neutron" {
  name       = "${var.name}-neutron-subnet"
  network_id = openstack_networking_network_v2.neutron.id
  cidr       = "10.202.0.0/24"
}

resource "openstack_networking_port_v2" "neutron_parent" {
  name       = "${var.name}-neutron-parent"
  network_id = openstack_networking_network_v2.neutron.id

  fixed_ip {
    subnet_id  = openstack_networking_subnet_v2.neutron.id
    ip_address = "10.202.0.10"
  }
}

resource "openstack_networking_port_v2" "neutron_child" {
  name       = "${var.name}-neutron-child"
  network_id = openstack_networking_network_v2.neutron.id

  fixed_ip {
    subnet_id  = openstack_networking_subnet_v2.neutron.id
    ip_address = "10.202.0.11"
  }
}

resource "openstack_networking_trunk_v2" "neutron" {
  name           = "${var.name}-neutron-trunk"
  port_id        = openstack_networking_port_v2.neutron_parent.id
  admin_state_up = true

  sub_port {
    port_id           = openstack_networking_port_v2.neutron_child.id
    segmentation_type = "vlan"
    segmentation_id   = 100
  }
}

data "openstack_networking_network_v2" "neutron_public" {
  name = "public"
}

resource "openstack_networking_router_v2" "neutron" {
  name                = "${var.name}-neutron-router"
  external_network_id = data.openstack_networking_network_v2.neutron_public.id
}

resource "openstack_networking_router_interface_v2" "neutron" {
  router_id = openstack_networking_router_v2.neutron.id
  subnet_id = openstack_networking_subnet_v2.neutron.id
}

resource "openstack_networking_floatingip_v2" "neutron" {
  pool        = "public"
  description = "${var.name}-neutron-address"
}

resource "openstack_networking_portforwarding_v2" "neutron" {
  floatingip_id       = openstack_networking_floatingip_v2.neutron.id
  protocol            = "tcp"
  external_port       = 2222
  internal_port_id    = openstack_networking_port_v2.neutron_parent.id
  internal_ip_address = "10.202.0.10"
  internal_port       = 22
  depends_on          = [openstack_networking_router_interface_v2.neutron]
}
