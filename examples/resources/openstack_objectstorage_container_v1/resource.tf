resource "openstack_objectstorage_container_v1" "site" {
  name           = "site"
  container_read = ".r:*"
  versioning     = true

  metadata = {
    Web-Index = "index.html"
  }
}
