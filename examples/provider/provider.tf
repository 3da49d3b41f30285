terraform {
  required_providers {
    openstack = {
      source  = "terraform-provider-openstack/openstack"
      version = "~> 3.4"
    }
  }
}

# Credentials come from this entry of clouds.yaml. With a sourced openrc, the block can be empty.
provider "openstack" {
  cloud  = "production"
  region = "RegionOne"
}
