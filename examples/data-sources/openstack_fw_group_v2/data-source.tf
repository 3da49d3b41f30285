data "openstack_fw_group_v2" "edge" {
  name = "edge"
}
