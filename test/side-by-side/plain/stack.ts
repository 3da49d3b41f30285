import { scenario } from "../../support/scenario.ts";

// Upstream settles only if every parameter is stated as Heat spells it, and shows only outputs that are text.
const TEMPLATE = `heat_template_version: 2018-08-31
description: Echoes its parameter.
parameters:
  word: { type: string }
outputs:
  echo: { description: The word., value: { get_param: word } }
`;

const configuration = (name, n) => `
  resource "openstack_orchestration_stack_v1" "full" {
    name             = "${name}"
    template_opts    = { Bin = ${JSON.stringify(TEMPLATE)} }
    environment_opts = { Bin = "parameter_defaults: { word: none }" }
    parameters       = { word = "step ${n}" }
    disable_rollback = true
    timeout          = ${n}0
    tags             = ["step-${n}"]
  }
  resource "openstack_orchestration_stack_v1" "bare" {
    name             = "${name}-bare"
    template_opts    = { Bin = "heat_template_version: 2018-08-31\\ndescription: Step ${n}" }
    environment_opts = { Bin = "\\n" }
  }`;

scenario("a plain Heat stack", {
  needs: ["real", "orchestration"],
  steps: [1, 2].map((n) => ({ hcl: ({ name }) => configuration(name, n) })),
});
