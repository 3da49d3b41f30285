resource "openstack_vpnaas_ike_policy_v2" "office" {
  name        = "office"
  ike_version = "v2"
  pfs         = "group14"
}
