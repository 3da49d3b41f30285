data "openstack_identity_project_ids_v3" "production" {
  tags = ["production"]
}
