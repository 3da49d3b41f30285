import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const quotas = (project, most) => `
  resource "openstack_compute_quotaset_v2" "compute" {
    project_id = "${project}"
    cores      = ${most}
  }
  resource "openstack_blockstorage_quotaset_v3" "volume" {
    project_id = "${project}"
    gigabytes  = ${most}
  }
  resource "openstack_lb_quota_v2" "balancing" {
    project_id   = "${project}"
    loadbalancer = ${most}
  }`;

const lookups = `
  data "openstack_compute_limits_v2" "limits" { project_id = openstack_compute_quotaset_v2.compute.project_id }
  data "openstack_compute_quotaset_v2" "compute" { project_id = openstack_compute_quotaset_v2.compute.project_id }
  data "openstack_blockstorage_quotaset_v3" "volume" {
    project_id = openstack_blockstorage_quotaset_v3.volume.project_id
  }`;

// The scenarios of administration cover these types on a real cloud, among others that the sandbox lacks.
scenario("the limits of Nova, Cinder and Octavia", {
  needs: ["sandbox", "admin"],
  given: async ({ http }) => ({ project: (await http("identity").get("projects?name=demo")).projects[0].id }),
  steps: [
    { hcl: ({ project }) => quotas(project, 3) },
    {
      hcl: ({ project }) => quotas(project, 5) + lookups,
      updates: ["compute", "volume", "balancing"],
      async check({ http, project, state }) {
        expect((await http("load-balancer").get(`lbaas/quotas/${project}`)).quota.load_balancer).toBe(5);
        expect(state("data.limits").max_total_cores).toBe(5);
        expect(state("data.compute").cores).toBe(5);
        expect(state("data.volume")).toMatchObject({ gigabytes: 5, volume_type_quota: { volumes___DEFAULT__: "-1" } });
      },
    },
  ],
  recover: [],
});
