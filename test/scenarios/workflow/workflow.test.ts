import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const trigger = (name, pattern) => `
  data "openstack_workflow_workflow_v2" "workflow" {
    name = "${name}"
  }
  resource "openstack_workflow_cron_trigger_v2" "subject" {
    name            = "${name}: nightly"
    workflow_id     = data.openstack_workflow_workflow_v2.workflow.id
    pattern         = "${pattern}"
    workflow_input  = { to = "ops" }
    workflow_params = { priority = "low" }
  }
  data "openstack_workflow_cron_trigger_v2" "found" {
    name       = openstack_workflow_cron_trigger_v2.subject.name
    depends_on = [openstack_workflow_cron_trigger_v2.subject]
  }`;

scenario("a workflow's cron trigger", {
  needs: ["real", "workflow"],
  async given({ http, name, defer }) {
    const definition = {
      version: "2.0",
      [name]: { input: ["to"], tags: ["daily"], tasks: { rest: { action: "std.noop" } } },
    };
    const { workflows } = await http("workflow").post("workflows", definition, {
      "content-type": "text/plain",
      accept: "*/*",
    });
    defer(() => http("workflow").delete(`workflows/${workflows[0].id}`));
    return { workflow: workflows[0].id };
  },
  steps: [
    {
      hcl: ({ name }) => trigger(name, "0 5 * * *"),
      async check({ fetch, id, state, workflow }) {
        expect(state("data.workflow")).toMatchObject({ id: workflow, input: "to", tags: ["daily"], scope: "private" });
        expect(state("data.workflow").created_at).toMatch(/^\d{4}-.*T.*Z$/);
        expect(JSON.parse((await fetch("subject")).workflow_input)).toEqual({ to: "ops" });
        expect(state("data.found")).toMatchObject({ id: id("subject"), workflow_params: { priority: "low" } });
      },
    },
    { hcl: ({ name }) => trigger(name, "0 6 * * *"), replaces: ["subject"] },
  ],
});
