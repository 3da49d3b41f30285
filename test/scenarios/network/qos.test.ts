import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const configuration = ({ name, project }, first) => {
  const pick = (before, after) => (first ? before : after);
  return `
  resource "openstack_networking_quota_v2" "quota" {
    project_id = "${project}"
    ${pick("floatingip = 0\nnetwork = 3\nport = 4\nrouter = 5\nsubnet = 6", "floatingip = -1\nrouter = 0")}
    ${pick("", "rbac_policy = 7\nsecurity_group = 8\nsecurity_group_rule = 90\nsubnetpool = 9")}
  }
  resource "openstack_networking_qos_policy_v2" "policy" {
    name        = "${name}"
    project_id  = "${project}"
    description = "${pick("bronze", "silver")}"
    shared      = ${pick(true, null)}
    is_default  = ${!first}
    tags        = ["${pick("old", "new")}"]
  }
  resource "openstack_networking_qos_bandwidth_limit_rule_v2" "subject" {
    qos_policy_id = openstack_networking_qos_policy_v2.policy.id
    ${pick("max_kbps = 3000\nmax_burst_kbps = 300", 'max_kbps = 4000\ndirection = "ingress"')}
  }
  resource "openstack_networking_qos_dscp_marking_rule_v2" "mark" {
    qos_policy_id = openstack_networking_qos_policy_v2.policy.id
    dscp_mark     = ${pick(26, 0)}
  }
  resource "openstack_networking_qos_minimum_bandwidth_rule_v2" "floor" {
    qos_policy_id = openstack_networking_qos_policy_v2.policy.id
    ${pick('min_kbps = 200\ndirection = "ingress"', "min_kbps = 100")}
  }`;
};

const lookups = `
  data "openstack_networking_quota_v2" "quota" { project_id = openstack_networking_quota_v2.quota.project_id }
  data "openstack_networking_qos_policy_v2" "policy" {
    name       = openstack_networking_qos_policy_v2.policy.name
    is_default = true
    tags       = ["new"]
  }
  data "openstack_networking_qos_bandwidth_limit_rule_v2" "subject" {
    qos_policy_id = openstack_networking_qos_bandwidth_limit_rule_v2.subject.qos_policy_id
    max_kbps      = 4000
  }
  data "openstack_networking_qos_dscp_marking_rule_v2" "mark" {
    qos_policy_id = openstack_networking_qos_dscp_marking_rule_v2.mark.qos_policy_id
  }
  data "openstack_networking_qos_minimum_bandwidth_rule_v2" "floor" {
    qos_policy_id = openstack_networking_qos_minimum_bandwidth_rule_v2.floor.qos_policy_id
    direction     = "egress"
  }`;

scenario("a project's quota and QoS policy", {
  needs: ["admin"],
  async given({ name, http, defer }) {
    const { id } = (await http("identity").post("projects", { project: { name } })).project;
    defer(() => http("identity").delete(`projects/${id}`));
    const limits = async () => (await http("network").get(`quotas/${id}`)).quota;
    defer(() => http("network").delete(`quotas/${id}`));
    return { project: id, limits };
  },
  steps: [
    {
      hcl: (context) => configuration(context, true),
      async check({ fetch, id, state, limits, project, defer }) {
        // A destroy leaves the limits as they are.
        defer(async () => expect((await limits()).network).toBe(3));
        expect(await limits()).toMatchObject({ floatingip: 0, network: 3, port: 4, router: 5, subnet: 6 });
        expect(id("quota")).toBe(`${project}/${state("quota").region}`);
        expect(await fetch("policy")).toMatchObject({ shared: true, project_id: project, tags: ["old"] });
        const limit = await fetch("subject");
        expect(limit).toMatchObject({ max_kbps: 3000, max_burst_kbps: 300, direction: "egress" });
        expect(id("subject")).toBe(`${id("policy")}/${limit.id}`);
      },
    },
    {
      hcl: (context) => configuration(context, false) + lookups,
      updates: ["quota", "policy", "subject", "mark", "floor"],
      async check({ fetch, id, state, limits }) {
        const quota = { floatingip: -1, network: 3, router: 0, rbac_policy: 7, security_group_rule: 90, subnetpool: 9 };
        expect([await limits(), state("data.quota")]).toMatchObject([quota, quota]);
        expect(state("data.policy")).toMatchObject({ shared: false, description: "silver", all_tags: ["new"] });
        expect(state("data.subject")).toMatchObject({ max_burst_kbps: 0, direction: "ingress" });
        expect([(await fetch("mark")).dscp_mark, state("data.floor").min_kbps]).toEqual([0, 100]);
        const found = ["policy", "subject", "mark", "floor"];
        expect(found.map((label) => id(`data.${label}`))).toEqual(found.map(id));
      },
    },
  ],
});
