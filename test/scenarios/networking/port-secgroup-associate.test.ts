import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { change, fixture, twoGroups } from "./support.ts";

async function foreignPort(scene) {
  const theirs = await fixture(scene, "security-groups", { security_group: { name: `${scene.name}-theirs` } });
  const network_id = await fixture(scene, "networks", { network: { name: scene.name } });
  const port = await fixture(scene, "ports", { port: { network_id, security_groups: [theirs] } });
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
      check: (scene) => expectGroups(scene, scene.theirs, scene.id("a")),
    },
    { hcl: ({ name }) => twoGroups(name), check: (scene) => expectGroups(scene, scene.theirs) },
    { hcl: (given) => associated(given, "a", null) },
    {
      hcl: (given) => associated(given, "b", null),
      updates: ["subject"],
      async check(scene) {
        await expectGroups(scene, scene.theirs, scene.id("b"));
        expect(scene.state("subject").all_security_group_ids).toEqual([scene.theirs, scene.id("b")].sort());
      },
    },
  ],
});

scenario("groups enforced on a port", {
  given: foreignPort,
  steps: [
    { hcl: (given) => associated(given, "a", true), check: (scene) => expectGroups(scene, scene.id("a")) },
    {
      outside: (scene) => change("port", { security_groups: [scene.id("a"), scene.theirs] })(scene),
      updates: ["subject"],
    },
  ],
});
