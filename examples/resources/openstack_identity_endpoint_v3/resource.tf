resource "openstack_identity_service_v3" "reports" {
  name = "reports"
  type = "reporting"
}

resource "openstack_identity_endpoint_v3" "reports" {
  service_id      = openstack_identity_service_v3.reports.id
  endpoint_region = "RegionOne"
  url             = "https://reports.example.org/v1"
}
