# Needs: fwaas_v2, vpnaas

data "openstack_networking_network_v2" "edge" {
  name = "public"
}

resource "openstack_networking_network_v2" "edge" {
  name = "${var.name}-edge"
}

resource "openstack_networking_subnet_v2" "edge" {
  name       = "${var.name}-edge"
  network_id = openstack_networking_network_v2.edge.id
  cidr       = "10.71.0.0/24"
}

resource "openstack_networking_router_v2" "edge" {
  name                = "${var.name}-edge"
  external_network_id = data.openstack_networking_network_v2.edge.id
}

resource "openstack_networking_router_interface_v2" "edge" {
  router_id = openstack_networking_router_v2.edge.id
  subnet_id = openstack_networking_subnet_v2.edge.id
}

resource "openstack_fw_rule_v2" "edge" {
  count            = 3
  name             = "${var.name}-rule-${count.index}"
  action           = "allow"
  protocol         = "tcp"
  destination_port = 8000 + count.index
}

resource "openstack_fw_policy_v2" "edge" {
  name    = "${var.name}-policy"
  audited = true
  rules   = openstack_fw_rule_v2.edge[*].id
}

resource "openstack_fw_group_v2" "edge" {
  name                       = "${var.name}-firewall"
  ingress_firewall_policy_id = openstack_fw_policy_v2.edge.id
  ports                      = [openstack_networking_router_interface_v2.edge.port_id]
}

resource "openstack_vpnaas_ike_policy_v2" "edge" {
  name = "${var.name}-ike"
}

resource "openstack_vpnaas_ipsec_policy_v2" "edge" {
  name = "${var.name}-ipsec"
}

resource "openstack_vpnaas_service_v2" "edge" {
  name      = "${var.name}-vpn"
  router_id = openstack_networking_router_interface_v2.edge.router_id
}

resource "openstack_vpnaas_endpoint_group_v2" "edge_local" {
  name      = "${var.name}-local"
  type      = "subnet"
  endpoints = [openstack_networking_subnet_v2.edge.id]
}

resource "openstack_vpnaas_endpoint_group_v2" "edge_peer" {
  count     = 2
  name      = "${var.name}-peer-${count.index}"
  type      = "cidr"
  endpoints = ["192.168.${count.index}.0/24"]
}

resource "openstack_vpnaas_site_connection_v2" "edge" {
  count             = 2
  name              = "${var.name}-site-${count.index}"
  vpnservice_id     = openstack_vpnaas_service_v2.edge.id
  ikepolicy_id      = openstack_vpnaas_ike_policy_v2.edge.id
  ipsecpolicy_id    = openstack_vpnaas_ipsec_policy_v2.edge.id
  local_ep_group_id = openstack_vpnaas_endpoint_group_v2.edge_local.id
  peer_ep_group_id  = openstack_vpnaas_endpoint_group_v2.edge_peer[count.index].id
  peer_address      = "127.0.1.${count.index + 1}"
  peer_id           = "site-${count.index}"
  psk               = "storm"
}
