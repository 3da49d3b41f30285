data "openstack_identity_auth_scope_v3" "identity_scope" {
  name = "storm"
}

resource "openstack_identity_project_v3" "identity_main" {
  name = "${local.unique}-identity-main"
  tags = ["storm"]
}

resource "openstack_identity_project_v3" "identity_child" {
  name      = "${local.unique}-identity-child"
  parent_id = openstack_identity_project_v3.identity_main.id
}

resource "openstack_identity_user_v3" "identity_main" {
  count              = 2
  name               = "${local.unique}-identity-${count.index}"
  default_project_id = openstack_identity_project_v3.identity_main.id
  extra              = { email = "storm@example.org" }
}

resource "openstack_identity_group_v3" "identity_main" {
  name = "${local.unique}-identity-main"
}

resource "openstack_identity_user_membership_v3" "identity_main" {
  count    = 2
  user_id  = openstack_identity_user_v3.identity_main[count.index].id
  group_id = openstack_identity_group_v3.identity_main.id
}

resource "openstack_identity_role_v3" "identity_main" {
  name = "${local.unique}-identity-main"
}

resource "openstack_identity_role_assignment_v3" "identity_main" {
  count      = 2
  user_id    = openstack_identity_user_v3.identity_main[count.index].id
  project_id = openstack_identity_project_v3.identity_main.id
  role_id    = openstack_identity_role_v3.identity_main.id
}

resource "openstack_identity_inherit_role_assignment_v3" "identity_main" {
  group_id   = openstack_identity_group_v3.identity_main.id
  project_id = openstack_identity_project_v3.identity_main.id
  role_id    = openstack_identity_role_v3.identity_main.id
}

resource "openstack_identity_ec2_credential_v3" "identity_main" {
  count      = 2
  user_id    = openstack_identity_user_v3.identity_main[0].id
  project_id = openstack_identity_project_v3.identity_main.id
}

resource "openstack_identity_application_credential_v3" "identity_main" {
  name  = "${local.unique}-identity-main"
  roles = ["reader"]
}

resource "openstack_identity_service_v3" "identity_main" {
  name    = "${var.name}-identity-main"
  type    = "${var.name}-identity-made-up"
  enabled = false
}

# Nothing calls this URL. It has https, since the proxy rewrites the catalog's http URLs in every reply.
resource "openstack_identity_endpoint_v3" "identity_main" {
  name            = "${var.name}-identity-main"
  service_id      = openstack_identity_service_v3.identity_main.id
  endpoint_region = data.openstack_identity_auth_scope_v3.identity_scope.region
  url             = "https://127.0.0.1:9/"
}

resource "openstack_identity_registered_limit_v3" "identity_main" {
  service_id    = openstack_identity_service_v3.identity_main.id
  resource_name = "widgets"
  default_limit = 10
  description   = "${var.name}-identity-main"
}

resource "openstack_identity_limit_v3" "identity_main" {
  project_id     = var.project_id
  service_id     = openstack_identity_service_v3.identity_main.id
  resource_name  = openstack_identity_registered_limit_v3.identity_main.resource_name
  resource_limit = 5
  description    = "${var.name}-identity-main"
}

resource "openstack_identity_mapping_v3" "identity_main" {
  name  = "${local.unique}-mapping"
  rules = jsonencode([{ local = [{ user = { name = "{0}" } }], remote = [{ type = "REMOTE_USER" }] }])
}

resource "openstack_identity_provider_v3" "identity_main" {
  name       = "${local.unique}-provider"
  domain_id  = "default"
  remote_ids = ["urn:example:${local.unique}"]
}

resource "openstack_identity_protocol_v3" "identity_main" {
  name                 = "${local.unique}-protocol"
  identity_provider_id = openstack_identity_provider_v3.identity_main.id
  mapping_id           = openstack_identity_mapping_v3.identity_main.id
}
