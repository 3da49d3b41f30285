data "openstack_workflow_workflow_v2" "report" {
  name = "report"
}
