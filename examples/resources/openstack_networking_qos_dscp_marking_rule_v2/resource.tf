resource "openstack_networking_qos_policy_v2" "bronze" {
  name = "bronze"
}

resource "openstack_networking_qos_dscp_marking_rule_v2" "mark" {
  qos_policy_id = openstack_networking_qos_policy_v2.bronze.id
  dscp_mark     = 10
}
