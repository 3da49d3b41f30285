import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { change, fixture, twoGroups } from "./support.ts";

async function foreignPort(context) {
  const theirs = await fixture(context, "security-groups", { security_group: { name: `${context.name}-theirs` } });
  const network_id = await fixture(context, "networks", { network: { name: context.name } });
  const port = await fixture(context, "ports", { port: { network_id, security_groups: [theirs] } });
  return { theirs, port };
}

const associated = ({ name, port }, label, enforce) => `${twoGroups(name)}
  resource "openstack_networking_port_secgroup_associate_v2" "subject" {
    port_id            = "${port}"
    security_group_ids = [openstack_networking_secgroup_v2.${label}.id]
    enforce            = ${enforce}
  }`;

async function expectGroups({ http, port }, ...groups) {
  expect((await http("network").get(`ports/${port}`)).port.security_groups.sort()).toEqual(groups.sort());
}

scenario("groups added to a port beside its own", {
  given: foreignPort,
  steps: [
    {
      hcl: (given) => associated(given, "a", null),
      check: (context) => expectGroups(context, context.theirs, context.id("a")),
    },
    { hcl: ({ name }) => twoGroups(name), check: (context) => expectGroups(context, context.theirs) },
    { hcl: (given) => associated(given, "a", null) },
    {
      hcl: (given) => associated(given, "b", null),
      updates: ["subject"],
      async check(context) {
        await expectGroups(context, context.theirs, context.id("b"));
        expect(context.state("subject").all_security_group_ids).toEqual([context.theirs, context.id("b")].sort());
      },
    },
  ],
});

scenario("groups enforced on a port", {
  given: foreignPort,
  steps: [
    { hcl: (given) => associated(given, "a", true), check: (context) => expectGroups(context, context.id("a")) },
    {
      outside: (context) => change("port", { security_groups: [context.id("a"), context.theirs] })(context),
      updates: ["subject"],
    },
  ],
});
