resource "openstack_identity_project_v3" "web" {
  name        = "web"
  description = "The public site"
  tags        = ["production"]
}
