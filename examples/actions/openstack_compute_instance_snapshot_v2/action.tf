variable "server_id" {}

# terraform apply -invoke=action.openstack_compute_instance_snapshot_v2.web
action "openstack_compute_instance_snapshot_v2" "web" {
  config {
    instance_id = var.server_id
    name        = "web-before-upgrade"
  }
}
