data "openstack_identity_auth_scope_v3" "current" {
  name = "current"
}

resource "openstack_networking_quota_v2" "team" {
  project_id = data.openstack_identity_auth_scope_v3.current.project_id
  floatingip = 4
  port       = -1
}
