import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const share = (name, label, more) => `
  resource "openstack_sharedfilesystem_share_v2" "${label}" {
    name        = "${name}-${label}"
    share_proto = "NFS"
    size        = 1
    ${more}
  }`;

const snapshot = (labels) => `
  resource "openstack_sharedfilesystem_snapshot_v2" "subject" {
    share_id = openstack_sharedfilesystem_share_v2.source.id
    ${labels}
  }`;

const serverless = (name) => share(name, "source", `share_type = "serverless"`);

scenario("a share's snapshot is relabelled in place", {
  needs: ["share"],
  steps: [
    {
      hcl: ({ name }) => serverless(name) + snapshot(`name = "${name}"\ndescription = "first"`),
      async check({ fetch, id }) {
        const expected = { share_id: id("source"), status: "available", size: 1, description: "first" };
        expect(await fetch("subject")).toMatchObject(expected);
      },
    },
    {
      hcl: ({ name }) => serverless(name) + snapshot(`name = "${name}-kept"`),
      updates: ["subject"],
      async check({ fetch, name }) {
        const found = await fetch("subject");
        expect([found.name, found.description ?? ""]).toEqual([`${name}-kept`, ""]);
      },
    },
  ],
});

const typed = ({ name, project }, labels, specs) => `
  resource "openstack_sharedfilesystem_sharetype_v2" "type" {
    ${labels}
    extra_specs = {
      driver_handles_share_servers       = "False"
      snapshot_support                   = "True"
      create_share_from_snapshot_support = "True"
      ${specs}
    }
  }
  resource "openstack_sharedfilesystem_sharetype_access_v2" "access" {
    share_type_id = openstack_sharedfilesystem_sharetype_v2.type.id
    project_id    = "${project}"
  }
  resource "openstack_sharedfilesystem_sharetype_v2" "open" {
    name        = "${name}-open"
    is_public   = true
    extra_specs = { driver_handles_share_servers = "True" }
  }`;

scenario("a share type changes in place, and a snapshot of its share is restored", {
  needs: ["real", "admin", "share"],
  given: async ({ cloud }) => ({ project: await cloud.projectId() }),
  steps: [
    {
      hcl: (it) => typed(it, `name = "${it.name}"\ndescription = "first"`, `availability_zones = "nova, other"`),
      async check({ fetch, project }) {
        expect(await fetch("type")).toMatchObject({ description: "first", "share_type_access:is_public": false });
        expect((await fetch("open"))["share_type_access:is_public"]).toBe(true);
        expect((await fetch("access")).project_id).toBe(project);
      },
    },
    {
      hcl: (it) =>
        typed(it, `name = "${it.name}-renamed"`, `"team:tier" = "gold"`) +
        share(it.name, "source", `share_type = openstack_sharedfilesystem_sharetype_v2.type.name`) +
        snapshot("") +
        share(it.name, "restored", "snapshot_id = openstack_sharedfilesystem_snapshot_v2.subject.id"),
      updates: ["type"],
      async check({ fetch, id, name }) {
        const type = await fetch("type");
        expect(type).toMatchObject({
          name: `${name}-renamed`,
          description: null,
          extra_specs: { "team:tier": "gold" },
        });
        expect(type.extra_specs).not.toHaveProperty("availability_zones");
        expect(await fetch("restored")).toMatchObject({ status: "available", snapshot_id: id("subject") });
      },
    },
  ],
  recover: ["access", "open"],
});
