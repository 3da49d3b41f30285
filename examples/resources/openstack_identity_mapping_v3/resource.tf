resource "openstack_identity_mapping_v3" "staff" {
  name = "staff"
  rules = jsonencode([{
    remote = [{ type = "OIDC-preferred_username" }]
    local  = [{ user = { name = "{0}" } }]
  }])
}
