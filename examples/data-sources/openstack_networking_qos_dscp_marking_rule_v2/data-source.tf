data "openstack_networking_qos_policy_v2" "bronze" {
  name = "bronze"
}

data "openstack_networking_qos_dscp_marking_rule_v2" "mark" {
  qos_policy_id = data.openstack_networking_qos_policy_v2.bronze.id
}
