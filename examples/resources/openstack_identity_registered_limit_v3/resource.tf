resource "openstack_identity_service_v3" "reports" {
  name = "reports"
  type = "reporting"
}

resource "openstack_identity_registered_limit_v3" "reports" {
  service_id    = openstack_identity_service_v3.reports.id
  resource_name = "reports"
  default_limit = 10
}
