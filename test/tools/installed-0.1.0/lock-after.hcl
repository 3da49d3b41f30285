# Kept as it is.

provider "registry.opentofu.org/terraform-provider-openstack/openstack" {
  version     = "3.0.0+stackwright"
  constraints = ">= 1.0.0, ~> 3.0.0"
  hashes = [
    "h1:rrwCwxCOe+imsqCClhN298HfKaguwIbOu0DgE4nWksI=",
  ]
}

provider "registry.terraform.io/terraform-provider-openstack/openstack" {
  version = "3.0.0+stackwright"
  hashes = [
    "h1:rrwCwxCOe+imsqCClhN298HfKaguwIbOu0DgE4nWksI=",
  ]
}
