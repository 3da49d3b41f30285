resource "openstack_lb_flavorprofile_v2" "redundant" {
  name          = "redundant"
  provider_name = "amphora"
  flavor_data   = jsonencode({ loadbalancer_topology = "ACTIVE_STANDBY" })
}
