data "openstack_workflow_cron_trigger_v2" "nightly" {
  name = "nightly"
}
