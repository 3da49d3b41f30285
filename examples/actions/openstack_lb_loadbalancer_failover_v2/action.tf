variable "loadbalancer_id" {}

# terraform apply -invoke=action.openstack_lb_loadbalancer_failover_v2.web
action "openstack_lb_loadbalancer_failover_v2" "web" {
  config {
    loadbalancer_id = var.loadbalancer_id
  }
}
