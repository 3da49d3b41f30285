variable "server_id" {}
variable "kernel_version" {}

action "openstack_compute_instance_reboot_v2" "web" {
  config {
    instance_id = var.server_id
  }
}

# Reboots the server whenever the version changes.
resource "terraform_data" "kernel" {
  input = var.kernel_version

  lifecycle {
    action_trigger {
      events  = [after_update]
      actions = [action.openstack_compute_instance_reboot_v2.web]
    }
  }
}
