resource "openstack_objectstorage_container_v1" "site" {
  name = "site"
}

resource "openstack_objectstorage_object_v1" "robots" {
  container_name = openstack_objectstorage_container_v1.site.name
  name           = "robots.txt"
  content        = "User-agent: *\nDisallow: /drafts/\n"
}
