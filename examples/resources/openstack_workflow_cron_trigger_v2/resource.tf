data "openstack_workflow_workflow_v2" "report" {
  name = "report"
}

resource "openstack_workflow_cron_trigger_v2" "nightly" {
  name           = "nightly"
  workflow_id    = data.openstack_workflow_workflow_v2.report.id
  pattern        = "0 5 * * *"
  workflow_input = { to = "ops" }
}
