resource "openstack_identity_provider_v3" "company" {
  name       = "company"
  domain_id  = "default"
  remote_ids = ["https://login.example.org/realms/staff"]
}
