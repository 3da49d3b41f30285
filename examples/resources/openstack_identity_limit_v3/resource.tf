resource "openstack_identity_service_v3" "reports" {
  name = "reports"
  type = "reporting"
}

resource "openstack_identity_registered_limit_v3" "reports" {
  service_id    = openstack_identity_service_v3.reports.id
  resource_name = "reports"
  default_limit = 10
}

resource "openstack_identity_project_v3" "web" {
  name = "web"
}

resource "openstack_identity_limit_v3" "reports" {
  project_id     = openstack_identity_project_v3.web.id
  service_id     = openstack_identity_service_v3.reports.id
  resource_name  = openstack_identity_registered_limit_v3.reports.resource_name
  resource_limit = 50
}
