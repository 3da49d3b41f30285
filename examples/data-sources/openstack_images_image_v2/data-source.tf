data "openstack_images_image_v2" "debian" {
  name_regex  = "^debian-13"
  most_recent = true
}
