import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const configuration = ({ name, project }, first) => {
  const pick = (before, after) => (first ? before : after);
  return `
  resource "openstack_networking_address_group_v2" "group" {
    name        = "${name}${pick("", "-2")}"
    description = ${pick('"offices"', null)}
    project_id  = "${project}"
    addresses   = ["192.0.2.0/24", "${pick("198.51.100.7/32", "2001:db8::/48")}"]
  }
  resource "openstack_networking_rbac_policy_v2" "grant" {
    object_type   = "address_scope"
    object_id     = openstack_networking_addressscope_v2.scope.id
    action        = "access_as_shared"
    target_tenant = "${pick(project, name)}"
  }
  resource "openstack_networking_addressscope_v2" "scope" {
    name       = "${name}${pick("", "-2")}"
    project_id = "${project}"
    ip_version = 4
    shared     = ${!first}
  }
  resource "openstack_networking_subnetpool_v2" "pool" {
    name              = "${name}"
    project_id        = "${project}"
    prefixes          = ["10.90.0.0/16"${pick("", ', "10.80.0.0/16", "10.91.0.0/16"')}]
    ip_version        = 4
    shared            = false
    is_default        = false
    min_prefixlen     = ${pick(20, 18)}
    default_prefixlen = ${pick(24, 25)}
    max_prefixlen     = ${pick(28, 29)}
    default_quota     = ${pick(512, null)}
    address_scope_id  = ${pick("openstack_networking_addressscope_v2.scope.id", null)}
    description       = ${pick('"teams"', null)}
    tags              = ["${pick("old", "new")}"]
  }`;
};

const lookups = `
  data "openstack_networking_addressscope_v2" "scope" {
    name       = openstack_networking_addressscope_v2.scope.name
    ip_version = 4
    shared     = true
  }
  data "openstack_networking_subnetpool_v2" "pool" {
    name              = openstack_networking_subnetpool_v2.pool.name
    default_prefixlen = 25
    tags              = ["new"]
  }`;

scenario("a project's address space and grants", {
  needs: ["admin", "real"],
  async given({ name, http, defer }) {
    const { id } = (await http("identity").post("projects", { project: { name } })).project;
    defer(() => http("identity").delete(`projects/${id}`));
    return { project: id };
  },
  steps: [
    {
      hcl: (context) => configuration(context, true),
      async check({ fetch, id, project }) {
        expect((await fetch("group")).addresses.sort()).toEqual(["192.0.2.0/24", "198.51.100.7/32"]);
        expect(await fetch("grant")).toMatchObject({ object_id: id("scope"), target_tenant: project });
        expect(await fetch("pool")).toMatchObject({ address_scope_id: id("scope"), default_quota: 512, tags: ["old"] });
      },
    },
    {
      hcl: (context) => configuration(context, false) + lookups,
      updates: ["group", "grant", "scope", "pool"],
      async check({ name, fetch, id, state }) {
        const group = await fetch("group");
        expect([group.description, group.addresses.sort()]).toEqual(["", ["192.0.2.0/24", "2001:db8::/48"]]);
        expect((await fetch("grant")).target_tenant).toBe(name);
        expect(await fetch("pool")).toMatchObject({ address_scope_id: null, default_quota: 0, description: "" });
        expect(state("data.pool")).toMatchObject({
          prefixes: ["10.80.0.0/16", "10.90.0.0/15"],
          min_prefixlen: 18,
          max_prefixlen: 29,
        });
        const found = ["scope", "pool"];
        expect(found.map((label) => id(`data.${label}`))).toEqual(found.map(id));
      },
    },
  ],
  recover: ["group"],
});
