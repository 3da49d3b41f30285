variable "server_id" {}

# terraform apply -invoke=action.openstack_compute_instance_power_v2.stop
action "openstack_compute_instance_power_v2" "stop" {
  config {
    instance_id = var.server_id
    power_state = "shutoff"
  }
}
