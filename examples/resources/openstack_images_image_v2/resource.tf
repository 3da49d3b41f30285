resource "openstack_images_image_v2" "appliance" {
  name             = "appliance-2.1"
  image_source_url = "https://images.example.org/appliance-2.1.qcow2.xz"
  decompress       = true
  container_format = "bare"
  disk_format      = "qcow2"

  properties = {
    os_distro = "debian"
  }
}
