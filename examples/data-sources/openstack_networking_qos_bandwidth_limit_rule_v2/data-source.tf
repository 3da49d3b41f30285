data "openstack_networking_qos_policy_v2" "bronze" {
  name = "bronze"
}

data "openstack_networking_qos_bandwidth_limit_rule_v2" "cap" {
  qos_policy_id = data.openstack_networking_qos_policy_v2.bronze.id
}
