data "openstack_identity_project_v3" "web" {
  name = "web"
}
