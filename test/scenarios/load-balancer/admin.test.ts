import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const catalog = (name, project, flavor, limits) => `
  resource "openstack_lb_flavorprofile_v2" "profile" {
    name          = "${name}"
    provider_name = "amphora"
    flavor_data   = "{ \\"loadbalancer_topology\\":  \\"SINGLE\\" }"
  }
  resource "openstack_lb_flavor_v2" "subject" {
    name              = "${name}"
    flavor_profile_id = openstack_lb_flavorprofile_v2.profile.id
    ${flavor}
  }
  resource "openstack_lb_quota_v2" "quota" {
    project_id = "${project}"
    ${limits}
  }`;

const lookups = `
  data "openstack_lb_flavor_v2" "by_name" { name = openstack_lb_flavor_v2.subject.name }
  data "openstack_loadbalancer_flavor_v2" "by_id" { flavor_id = openstack_lb_flavor_v2.subject.id }
  data "openstack_lb_flavorprofile_v2" "profile_by_id" { flavorprofile_id = openstack_lb_flavorprofile_v2.profile.id }
  data "openstack_lb_flavorprofile_v2" "profile_by_name" {
    name          = openstack_lb_flavorprofile_v2.profile.name
    provider_name = "amphora"
  }`;

scenario("a load balancer flavor, its profile and a project's quota", {
  needs: ["admin", "real", "load-balancer"],
  async given({ name, http, defer }) {
    const { id } = (await http("identity").post("projects", { project: { name } })).project;
    defer(() => http("identity").delete(`projects/${id}`));
    const limits = async () => (await http("load-balancer").get(`lbaas/quotas/${id}`)).quota;
    defer(async () => {
      const afterDestroy = await limits();
      await http("load-balancer").delete(`lbaas/quotas/${id}`);
      expect(afterDestroy.pool).toBe(4);
    });
    return { project: id, limits };
  },
  steps: [
    {
      hcl: ({ name, project }) =>
        catalog(name, project, 'description = "first"\nenabled = false', "loadbalancer = 0\npool = 4\nl7_rule = 7"),
      async check({ fetch, id, state, limits, project }) {
        const flavor = { description: "first", enabled: false, flavor_profile_id: id("profile") };
        expect(await fetch("subject")).toMatchObject(flavor);
        expect(await limits()).toMatchObject({ load_balancer: 0, pool: 4, l7rule: 7 });
        expect(state("quota")).toMatchObject({ loadbalancer: 0, health_monitor: (await limits()).health_monitor });
        expect(id("quota")).toBe(`${project}/${state("quota").region}`);
      },
    },
    {
      hcl: ({ name, project }) =>
        catalog(name, project, "enabled = true", "loadbalancer = -1\nhealth_monitor = 0\nl7_policy = 2") + lookups,
      updates: ["subject", "quota"],
      async check({ name, fetch, id, state, limits }) {
        expect(await fetch("subject")).toMatchObject({ description: "", enabled: true });
        expect(await limits()).toMatchObject({ load_balancer: -1, pool: 4, health_monitor: 0, l7policy: 2, l7rule: 7 });
        const flavor = { flavor_id: id("subject"), name, enabled: true, flavor_profile_id: id("profile") };
        expect([state("data.by_name"), state("data.by_id")]).toMatchObject([flavor, flavor]);
        const profile = { flavorprofile_id: id("profile"), name, flavor_data: (await fetch("profile")).flavor_data };
        expect([state("data.profile_by_name"), state("data.profile_by_id")]).toMatchObject([profile, profile]);
      },
    },
  ],
  recover: [],
});
