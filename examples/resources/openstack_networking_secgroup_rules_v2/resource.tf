resource "openstack_networking_secgroup_v2" "web" {
  name = "web"
}

resource "openstack_networking_secgroup_rules_v2" "web" {
  security_group_id = openstack_networking_secgroup_v2.web.id

  rule {
    direction        = "ingress"
    ethertype        = "IPv4"
    protocol         = "tcp"
    port_range_min   = 443
    port_range_max   = 443
    remote_ip_prefix = "0.0.0.0/0"
  }

  # Neutron's default rules stay only if they are listed.
  dynamic "rule" {
    for_each = ["IPv4", "IPv6"]
    content {
      direction = "egress"
      ethertype = rule.value
    }
  }
}
