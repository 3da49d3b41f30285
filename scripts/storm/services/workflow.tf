# Needs: workflowv2

data "openstack_workflow_workflow_v2" "workflow" {
  name = var.name
}

# Mistral also refuses a second trigger with the same workflow, pattern and parameters.
resource "openstack_workflow_cron_trigger_v2" "trigger" {
  count           = 2
  name            = "${local.unique}-trigger-${count.index}"
  workflow_id     = data.openstack_workflow_workflow_v2.workflow.id
  pattern         = "0 ${count.index} * * *"
  workflow_params = { state = var.state }
}
