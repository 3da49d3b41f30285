resource "openstack_fw_rule_v2" "https" {
  name             = "https"
  action           = "allow"
  protocol         = "tcp"
  destination_port = "443"
}
