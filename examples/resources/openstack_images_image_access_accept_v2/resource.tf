data "openstack_images_image_v2" "offered" {
  name          = "base"
  visibility    = "shared"
  member_status = "all"
}

resource "openstack_images_image_access_accept_v2" "base" {
  image_id = data.openstack_images_image_v2.offered.id
  status   = "accepted"
}
