data "openstack_identity_auth_scope_v3" "current" {
  name = "current"
}

resource "openstack_lb_quota_v2" "team" {
  project_id   = data.openstack_identity_auth_scope_v3.current.project_id
  loadbalancer = 3
  member       = -1
}
