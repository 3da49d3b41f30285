# Kept as it is.

provider "registry.opentofu.org/terraform-provider-openstack/openstack" {
  version     = "3.0.0"
  constraints = ">= 1.0.0, ~> 3.0.0"
  hashes = [
    "h1:upstream",
  ]
}
