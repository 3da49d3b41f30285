data "openstack_lb_flavorprofile_v2" "redundant" {
  name = "redundant"
}

resource "openstack_lb_flavor_v2" "production" {
  name              = "production"
  description       = "Survives the loss of one amphora"
  flavor_profile_id = data.openstack_lb_flavorprofile_v2.redundant.id
}
