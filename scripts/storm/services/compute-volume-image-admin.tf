resource "openstack_blockstorage_volume_type_v3" "volume_private" {
  count       = 2
  name        = "${local.unique}-type-${count.index}"
  is_public   = false
  extra_specs = { "storm:index" = count.index }
}

resource "openstack_blockstorage_volume_type_access_v3" "volume_access" {
  count          = 2
  volume_type_id = openstack_blockstorage_volume_type_v3.volume_private[count.index].id
  project_id     = var.project_id
}

resource "openstack_blockstorage_qos_v3" "volume_qos" {
  count    = 2
  name     = "${local.unique}-qos-${count.index}"
  consumer = "front-end"
  specs    = { read_iops_sec = 1000 + count.index }
}

resource "openstack_blockstorage_qos_association_v3" "volume_association" {
  count          = 2
  qos_id         = openstack_blockstorage_qos_v3.volume_qos[count.index].id
  volume_type_id = openstack_blockstorage_volume_type_v3.volume_private[count.index].id
}

resource "openstack_blockstorage_quotaset_v3" "volume_quota" {
  count      = local.singleton
  project_id = var.project_id
  backups    = 7
}

resource "openstack_blockstorage_volume_v3" "volume_exported" {
  name = "${var.name}-exported"
  size = 1
}

resource "openstack_blockstorage_volume_attach_v3" "volume_export" {
  volume_id = openstack_blockstorage_volume_v3.volume_exported.id
  host_name = "${var.name}-host"
  device    = "/dev/sdb"
  initiator = "iqn.2024-01.com.example:storm"
}

resource "openstack_compute_aggregate_v2" "compute_aggregate" {
  count    = 2
  name     = "${local.unique}-aggregate-${count.index}"
  metadata = { storm_note = count.index }
}

resource "openstack_compute_flavor_v2" "compute_private" {
  name  = "${local.unique}-private"
  ram   = 64
  vcpus = 1
  disk  = 0
}

resource "openstack_compute_flavor_access_v2" "compute_access" {
  flavor_id = openstack_compute_flavor_v2.compute_private.id
  tenant_id = var.project_id
}

resource "openstack_compute_quotaset_v2" "compute_quota" {
  count          = local.singleton
  project_id     = var.project_id
  injected_files = 7
}

# Any small file serves as the image's data.
resource "openstack_images_image_v2" "image_shared" {
  name             = "${var.name}-shared"
  container_format = "bare"
  disk_format      = "raw"
  visibility       = "shared"
  local_file_path  = "/etc/os-release"
}

# Glance does not check that a member is a project.
resource "openstack_images_image_access_v2" "image_access" {
  count     = 2
  image_id  = openstack_images_image_v2.image_shared.id
  member_id = md5("${var.name}-${count.index}")
}

resource "openstack_images_image_access_accept_v2" "image_accept" {
  image_id  = openstack_images_image_v2.image_shared.id
  member_id = openstack_images_image_access_v2.image_access[0].member_id
  status    = "accepted"
}

resource "openstack_blockstorage_volume_type_encryption_v3" "volume_encryption" {
  count               = 2
  volume_type_id      = openstack_blockstorage_volume_type_v3.volume_private[count.index].id
  encryption_provider = "luks"
}

resource "openstack_blockstorage_volume_v3" "volume_backed_up" {
  name = "${var.name}-backed-up"
  size = 1
}

resource "openstack_blockstorage_backup_v3" "volume_backup" {
  count     = 2
  name      = "${var.name}-backup-${count.index}"
  volume_id = openstack_blockstorage_volume_v3.volume_backed_up.id
}
