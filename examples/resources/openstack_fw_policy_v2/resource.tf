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
