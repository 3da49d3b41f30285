data "openstack_identity_endpoint_v3" "compute" {
  service_type    = "compute"
  endpoint_region = "RegionOne"
}
