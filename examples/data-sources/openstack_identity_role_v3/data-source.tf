data "openstack_identity_role_v3" "member" {
  name = "member"
}
