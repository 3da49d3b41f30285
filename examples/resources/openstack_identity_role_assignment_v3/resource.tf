data "openstack_identity_role_v3" "member" {
  name = "member"
}

resource "openstack_identity_project_v3" "web" {
  name = "web"
}

resource "openstack_identity_user_v3" "deploy" {
  name = "deploy"
}

resource "openstack_identity_role_assignment_v3" "deploy" {
  user_id    = openstack_identity_user_v3.deploy.id
  project_id = openstack_identity_project_v3.web.id
  role_id    = data.openstack_identity_role_v3.member.id
}
