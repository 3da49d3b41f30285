import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { change } from "./support.ts";

const group = (body) => `resource "openstack_networking_secgroup_v2" "subject" {\n${body}\n}`;

scenario("a security group", {
  steps: [
    {
      hcl: ({ name }) => group(`name = "${name}"\ndescription = "first"\nstateful = false\ntags = ["a"]`),
      async check({ name, fetch }) {
        const found = await fetch("subject");
        expect(found).toMatchObject({ name, description: "first", stateful: false, tags: ["a"] });
        expect(found.security_group_rules.map((rule) => rule.direction)).toEqual(["egress", "egress"]);
      },
    },
    {
      hcl: ({
        name,
      }) => `${group(`name = "${name}-renamed"\ndescription = "second"\nstateful = true\ntags = ["${name}"]`)}
        data "openstack_networking_secgroup_v2" "by_id" { secgroup_id = openstack_networking_secgroup_v2.subject.id }
        data "openstack_networking_secgroup_v2" "by_fields" {
          name        = openstack_networking_secgroup_v2.subject.name
          description = "second"
          stateful    = true
          tenant_id   = openstack_networking_secgroup_v2.subject.tenant_id
          tags        = ["${name}"]
        }`,
      updates: ["subject"],
      async check({ name, fetch, state, id }) {
        const expected = { id: id("subject"), name: `${name}-renamed`, description: "second", stateful: true };
        expect(await fetch("subject")).toMatchObject({ ...expected, tags: [name] });
        expect(state("data.by_id")).toMatchObject({ ...expected, all_tags: [name] });
        expect(id("data.by_fields")).toBe(id("subject"));
      },
    },
    { outside: change("security_group", { description: "theirs", stateful: false }), updates: ["subject"] },
  ],
});

scenario("a group without the default rules, with a rule, for another project", {
  needs: ["admin"],
  given: async ({ cloud }) => ({ project: await cloud.projectId("demo") }),
  steps: [
    {
      hcl: ({ name, project }) => `${group(`name = "${name}"\ntenant_id = "${project}"\ndelete_default_rules = true`)}
        resource "openstack_networking_secgroup_rule_v2" "rule" {
          security_group_id = openstack_networking_secgroup_v2.subject.id
          tenant_id         = "${project}"
          direction         = "egress"
          ethertype         = "IPv4"
        }`,
      async check({ fetch, id, project }) {
        expect(await fetch("subject")).toMatchObject({
          tenant_id: project,
          security_group_rules: [{ id: id("rule"), tenant_id: project }],
        });
      },
    },
  ],
});
