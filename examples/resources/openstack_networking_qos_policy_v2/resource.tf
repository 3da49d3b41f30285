resource "openstack_networking_qos_policy_v2" "bronze" {
  name        = "bronze"
  description = "For batch jobs"
  shared      = true
}
