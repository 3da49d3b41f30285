variable "volume_id" {}

# terraform apply -invoke=action.openstack_blockstorage_volume_backup_v3.data
action "openstack_blockstorage_volume_backup_v3" "data" {
  config {
    volume_id = var.volume_id
    name      = "data-before-upgrade"
    force     = true
    timeout   = "2h"
  }
}
