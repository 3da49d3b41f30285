import { scenario } from "../../support/scenario.ts";

// Upstream cannot tag a QoS policy.
const configuration = ({ name, project }, n) => `
  resource "openstack_networking_quota_v2" "quota" {
    project_id = "${project}"
    network    = ${n}
  }
  resource "openstack_networking_address_group_v2" "group" {
    name      = "${name}"
    addresses = ["192.0.${n}.0/24"]
  }
  resource "openstack_networking_rbac_policy_v2" "grant" {
    object_type   = "address_group"
    object_id     = openstack_networking_address_group_v2.group.id
    action        = "access_as_shared"
    target_tenant = "${project}"
  }
  resource "openstack_networking_addressscope_v2" "scope" { name = "${name}-${n}" }
  resource "openstack_networking_subnetpool_v2" "pool" {
    name             = "${name}-${n}"
    prefixes         = ["10.92.0.0/16"]
    address_scope_id = openstack_networking_addressscope_v2.scope.id
    tags             = ["step-${n}"]
  }
  resource "openstack_networking_qos_policy_v2" "policy" { name = "${name}-${n}" }
  resource "openstack_networking_qos_bandwidth_limit_rule_v2" "limit" {
    qos_policy_id = openstack_networking_qos_policy_v2.policy.id
    max_kbps      = ${n}000
  }
  resource "openstack_networking_qos_dscp_marking_rule_v2" "mark" {
    qos_policy_id = openstack_networking_qos_policy_v2.policy.id
    dscp_mark     = ${n * 8}
  }
  resource "openstack_networking_qos_minimum_bandwidth_rule_v2" "floor" {
    qos_policy_id = openstack_networking_qos_policy_v2.policy.id
    min_kbps      = ${n}00
  }`;

const byName = (type, label) =>
  `data "openstack_networking_${type}_v2" "${label}" { name = openstack_networking_${type}_v2.${label}.name }`;

const rule = (kind, label) => `data "openstack_networking_qos_${kind}_rule_v2" "${label}" {
    qos_policy_id = openstack_networking_qos_${kind}_rule_v2.${label}.qos_policy_id
  }`;

const lookups = `
  data "openstack_networking_quota_v2" "quota" { project_id = openstack_networking_quota_v2.quota.project_id }
  ${byName("addressscope", "scope")}
  ${byName("subnetpool", "pool")}
  ${byName("qos_policy", "policy")}
  ${rule("bandwidth_limit", "limit")}
  ${rule("dscp_marking", "mark")}
  ${rule("minimum_bandwidth", "floor")}`;

scenario("a plain quota, address space and QoS policy", {
  needs: ["admin", "real"],
  async given({ name, http, defer }) {
    const { id } = (await http("identity").post("projects", { project: { name } })).project;
    defer(() => http("identity").delete(`projects/${id}`));
    defer(() => http("network").delete(`quotas/${id}`));
    return { project: id };
  },
  steps: [{ hcl: (context) => configuration(context, 1) }, { hcl: (context) => configuration(context, 2) + lookups }],
});
