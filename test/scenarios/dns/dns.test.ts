import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const zoneShare = (project) => `
  resource "openstack_dns_zone_share_v2" "share" {
    project_id        = "${project}"
    zone_id           = openstack_dns_zone_v2.theirs.id
    target_project_id = openstack_dns_zone_v2.ours.project_id
  }
  data "openstack_dns_zone_share_v2" "found" {
    project_id = "${project}"
    zone_id    = openstack_dns_zone_share_v2.share.zone_id
  }`;

const configuration = ({ name, project, hasShares }, changed) => `
  resource "openstack_dns_quota_v2" "quota" {
    project_id        = "${project}"
    zones             = ${changed ? 4 : 3}
    zone_recordsets   = 50
    zone_records      = 60
    recordset_records = 7
    api_export_size   = 80
  }
  resource "openstack_dns_zone_v2" "theirs" {
    project_id  = "${project}"
    name        = "${name}.example.org."
    type        = "PRIMARY"
    email       = "${changed ? "second" : "first"}@example.org"
    description = "${changed ? "" : "soon cleared"}"
    ttl         = ${changed ? 600 : 300}
    attributes  = { tier = "gold" }
  }
  resource "openstack_dns_recordset_v2" "subject" {
    project_id  = "${project}"
    zone_id     = openstack_dns_zone_v2.theirs.id
    name        = "www.${name}.example.org."
    type        = "A"
    records     = ["192.0.2.1", "192.0.2.${changed ? 3 : 2}"]
    ttl         = ${changed ? 0 : 60}
    description = "${changed ? "second" : "first"}"
  }
  resource "openstack_dns_zone_v2" "ours" {
    name        = "${name}.example.net."
    email       = "hostmaster@example.org"
    value_specs = { ttl = "900" }
  }
  resource "openstack_dns_recordset_v2" "text" {
    zone_id = openstack_dns_zone_v2.ours.id
    name    = "${name}.example.net."
    type    = "TXT"
    records = ["\\"v=spf1 -all\\""]
  }
  resource "openstack_dns_transfer_request_v2" "offer" {
    zone_id           = openstack_dns_zone_v2.ours.id
    target_project_id = openstack_dns_zone_v2.ours.project_id
    description       = "${changed ? "second" : "first"}"
  }
  resource "openstack_dns_transfer_accept_v2" "accept" {
    zone_transfer_request_id = openstack_dns_transfer_request_v2.offer.id
    key                      = openstack_dns_transfer_request_v2.offer.key
  }
  data "openstack_dns_zone_v2" "anywhere" {
    name         = openstack_dns_zone_v2.theirs.name
    all_projects = "true"
    depends_on   = [openstack_dns_recordset_v2.subject] # The zone is PENDING while it gains a record set.
  }
  ${hasShares ? zoneShare(project) : ""}`;

scenario("zones with their records, shares, transfers and quota", {
  needs: ["admin", "dns"],
  async given({ name, http, defer, cloud }) {
    const { id } = (await http("identity").post("projects", { project: { name } })).project;
    defer(() => http("identity").delete(`projects/${id}`));
    defer(() => http("dns").delete(`quotas/${id}`, { "x-auth-all-projects": "true" }));
    return { project: id, hasShares: await cloud.has("dns:2.1") };
  },
  steps: [
    {
      hcl: (context) => configuration(context, false),
      async check({ fetch, state, id, project, hasShares }) {
        expect(await fetch("theirs")).toMatchObject({ project_id: project, attributes: { tier: "gold" }, ttl: 300 });
        expect(await fetch("subject")).toMatchObject({ status: "ACTIVE", ttl: 60, description: "first" });
        expect((await fetch("ours")).ttl).toBe(900);
        expect((await fetch("accept")).status).toBe("COMPLETE");
        expect(id("subject")).toBe(`${id("theirs")}/${(await fetch("subject")).id}`);
        expect(state("data.anywhere")).toMatchObject({ id: id("theirs"), project_id: project, status: "ACTIVE" });
        if (!hasShares) return;
        expect(state("data.found")).toMatchObject({
          share_id: id("share"),
          target_project_id: state("ours").project_id,
        });
      },
    },
    {
      hcl: (context) => configuration(context, true),
      updates: ["quota", "theirs", "subject", "offer"],
      async check({ fetch, http, project }) {
        expect(await fetch("theirs")).toMatchObject({ email: "second@example.org", description: "", ttl: 600 });
        const { records, ttl } = await fetch("subject");
        expect({ records: records.toSorted(), ttl }).toEqual({ records: ["192.0.2.1", "192.0.2.3"], ttl: null });
        expect((await fetch("offer")).description).toBe("second");
        expect(await http("dns").get(`quotas/${project}`, { "x-auth-all-projects": "true" })).toEqual({
          zones: 4,
          zone_recordsets: 50,
          zone_records: 60,
          recordset_records: 7,
          api_export_size: 80,
        });
      },
    },
  ],
});
