resource "openstack_vpnaas_ipsec_policy_v2" "office" {
  name = "office"
  pfs  = "group14"

  lifetime {
    units = "seconds"
    value = 3600
  }
}
