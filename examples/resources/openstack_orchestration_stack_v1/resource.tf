resource "openstack_orchestration_stack_v1" "app" {
  name       = "app"
  parameters = { length = "12" }

  template_opts = {
    Bin = <<-YAML
      heat_template_version: 2018-08-31
      parameters:
        length: { type: number, default: 8 }
      resources:
        suffix:
          type: OS::Heat::RandomString
          properties:
            length: { get_param: length }
    YAML
  }
}
