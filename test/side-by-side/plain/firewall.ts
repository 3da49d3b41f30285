import { scenario } from "../../support/scenario.ts";

// Upstream cannot move a port between groups in one apply, nor set a rule back to any protocol.
const configuration = (name, n) => `
  resource "openstack_fw_rule_v2" "web" {
    name              = "${name}-${n}"
    description       = "step ${n}"
    action            = "allow"
    protocol          = "${n === 1 ? "tcp" : "udp"}"
    source_ip_address = "10.${n}.0.0/16"
    destination_port  = "${n}443"
    enabled           = ${n === 1}
  }
  resource "openstack_fw_rule_v2" "bare" {}
  resource "openstack_fw_policy_v2" "policy" {
    name    = "${name}-${n}"
    audited = true
    rules   = [openstack_fw_rule_v2.bare.id${n === 1 ? "" : ", openstack_fw_rule_v2.web.id"}]
  }
  resource "openstack_fw_policy_v2" "empty" {}
  resource "openstack_fw_group_v2" "group" {
    name                      = "${name}-${n}"
    egress_firewall_policy_id = openstack_fw_policy_v2.${n === 1 ? "empty" : "policy"}.id
  }
  resource "openstack_fw_group_v2" "off" { admin_state_up = false }`;

const lookups = `
  data "openstack_fw_rule_v2" "rule" {
    rule_id    = openstack_fw_rule_v2.web.id
    depends_on = [openstack_fw_policy_v2.policy]
  }
  data "openstack_fw_policy_v2" "by_name" { name = openstack_fw_policy_v2.policy.name }
  data "openstack_fw_group_v2" "found" { name = openstack_fw_group_v2.group.name }`;

scenario("a plain firewall", {
  needs: ["real", "extension:fwaas_v2"],
  steps: [{ hcl: ({ name }) => configuration(name, 1) }, { hcl: ({ name }) => configuration(name, 2) + lookups }],
});
