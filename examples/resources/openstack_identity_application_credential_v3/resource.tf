resource "openstack_identity_application_credential_v3" "monitoring" {
  name       = "monitoring"
  roles      = ["reader"]
  expires_at = "2035-01-31T12:00:00Z"

  access_rules {
    service = "compute"
    method  = "GET"
    path    = "/v2.1/servers/**"
  }
}
