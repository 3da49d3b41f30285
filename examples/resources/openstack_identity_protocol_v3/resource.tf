resource "openstack_identity_provider_v3" "company" {
  name       = "company"
  domain_id  = "default"
  remote_ids = ["https://login.example.org/realms/staff"]
}

resource "openstack_identity_mapping_v3" "staff" {
  name = "staff"
  rules = jsonencode([{
    remote = [{ type = "OIDC-preferred_username" }]
    local  = [{ user = { name = "{0}" } }]
  }])
}

resource "openstack_identity_protocol_v3" "openid" {
  name                 = "openid"
  identity_provider_id = openstack_identity_provider_v3.company.id
  mapping_id           = openstack_identity_mapping_v3.staff.id
  remote_id_attribute  = "HTTP_OIDC_ISS"
}
