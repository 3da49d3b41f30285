resource "openstack_networking_qos_policy_v2" "bronze" {
  name = "bronze"
}

resource "openstack_networking_qos_minimum_bandwidth_rule_v2" "floor" {
  qos_policy_id = openstack_networking_qos_policy_v2.bronze.id
  min_kbps      = 1000
}
