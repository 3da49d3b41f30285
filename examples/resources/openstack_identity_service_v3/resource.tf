resource "openstack_identity_service_v3" "reports" {
  name = "reports"
  type = "reporting"
}
