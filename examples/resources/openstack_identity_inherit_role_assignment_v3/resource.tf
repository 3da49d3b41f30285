data "openstack_identity_role_v3" "member" {
  name = "member"
}

resource "openstack_identity_project_v3" "web" {
  name = "web"
}

resource "openstack_identity_group_v3" "operators" {
  name = "operators"
}

resource "openstack_identity_inherit_role_assignment_v3" "operators" {
  group_id   = openstack_identity_group_v3.operators.id
  project_id = openstack_identity_project_v3.web.id
  role_id    = data.openstack_identity_role_v3.member.id
}
