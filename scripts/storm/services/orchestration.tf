# Needs: orchestration

resource "openstack_orchestration_stack_v1" "stack" {
  count = 2
  name  = "${local.unique}-stack-${count.index}"
  tags  = ["storm"]
  template_opts = {
    Bin = jsonencode({ heat_template_version = "2018-08-31", resources = { rest = { type = "OS::Heat::None" } } })
  }
}
