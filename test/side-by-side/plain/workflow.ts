import { scenario } from "../../support/scenario.ts";

// Upstream lacks cron triggers.
scenario("a plain workflow", {
  needs: ["real", "workflow"],
  async given({ http, name, defer }) {
    const definition = {
      version: "2.0",
      [name]: { input: ["to"], tags: ["daily"], tasks: { rest: { action: "std.noop" } } },
    };
    const headers = { "content-type": "text/plain", accept: "*/*" };
    const { workflows } = await http("workflow").post("workflows", definition, headers);
    defer(() => http("workflow").delete(`workflows/${workflows[0].id}`));
    return {};
  },
  steps: [{ hcl: ({ name }) => `data "openstack_workflow_workflow_v2" "found" { name = "${name}" }` }],
});
