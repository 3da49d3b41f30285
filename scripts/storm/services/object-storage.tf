resource "openstack_objectstorage_account_v1" "swift" {
  count      = local.singleton
  project_id = var.project_id
  metadata   = { Temp-URL-Key = "${var.name}-key" }
}

resource "openstack_objectstorage_container_v1" "swift" {
  count          = 3
  name           = "${local.unique}-${count.index}"
  container_read = ".r:example.org"
  versioning     = count.index == 0
  force_destroy  = count.index == 0
  metadata       = { Purpose = "Stürme" }
}

resource "openstack_objectstorage_object_v1" "swift" {
  count          = 6
  container_name = openstack_objectstorage_container_v1.swift[count.index % 3].name
  name           = "parts/${count.index} ü%?.json"
  content        = jsonencode({ part = count.index })
  metadata       = { Index = count.index }
}

resource "openstack_objectstorage_object_v1" "swift_file" {
  container_name = openstack_objectstorage_container_v1.swift[0].name
  name           = "main.tf"
  source         = "main.tf"
  etag           = filemd5("main.tf")
  delete_after   = 86400
}

resource "openstack_objectstorage_object_v1" "swift_copy" {
  container_name = openstack_objectstorage_container_v1.swift[1].name
  name           = "copy"
  copy_from      = openstack_objectstorage_object_v1.swift_file.id
}

resource "openstack_objectstorage_object_v1" "swift_manifest" {
  container_name  = openstack_objectstorage_container_v1.swift[2].name
  name            = "whole"
  object_manifest = "${openstack_objectstorage_object_v1.swift[2].container_name}/parts/"
}

resource "openstack_objectstorage_tempurl_v1" "swift" {
  count      = local.singleton
  container  = openstack_objectstorage_object_v1.swift_copy.container_name
  object     = openstack_objectstorage_object_v1.swift_copy.name
  ttl        = 3600
  depends_on = [openstack_objectstorage_account_v1.swift]
}
