data "openstack_fw_policy_v2" "inbound" {
  name = "inbound"
}
