variable "project_id" {
  type = string
}

resource "openstack_lb_quota_v2" "team" {
  project_id   = var.project_id
  loadbalancer = 3
  member       = -1
}
