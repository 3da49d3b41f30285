data "openstack_images_image_v2" "base" {
  name       = "base"
  visibility = "shared"
}

resource "openstack_images_image_access_v2" "analytics" {
  image_id  = data.openstack_images_image_v2.base.id
  member_id = "5f0c1d9e8a7b4c6d9e2f3a4b5c6d7e8f"
}
