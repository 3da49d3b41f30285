resource "openstack_networking_network_v2" "app" {
  name = "app"
}

resource "openstack_networking_subnet_v2" "app" {
  network_id = openstack_networking_network_v2.app.id
  cidr       = "10.0.0.0/24"
}

resource "openstack_networking_router_v2" "edge" {
  name = "edge"
}

resource "openstack_networking_router_interface_v2" "app" {
  router_id = openstack_networking_router_v2.edge.id
  subnet_id = openstack_networking_subnet_v2.app.id
}

resource "openstack_fw_rule_v2" "https" {
  name             = "https"
  action           = "allow"
  protocol         = "tcp"
  destination_port = "443"
}

resource "openstack_fw_policy_v2" "inbound" {
  name  = "inbound"
  rules = [openstack_fw_rule_v2.https.id]
}

resource "openstack_fw_group_v2" "edge" {
  name                       = "edge"
  ingress_firewall_policy_id = openstack_fw_policy_v2.inbound.id
  ports                      = [openstack_networking_router_interface_v2.app.port_id]
}
