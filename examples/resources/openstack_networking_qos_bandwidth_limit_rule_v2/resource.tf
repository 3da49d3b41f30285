resource "openstack_networking_qos_policy_v2" "bronze" {
  name = "bronze"
}

resource "openstack_networking_qos_bandwidth_limit_rule_v2" "cap" {
  qos_policy_id  = openstack_networking_qos_policy_v2.bronze.id
  max_kbps       = 100000
  max_burst_kbps = 80000
}
