import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const base = (name) => `
  resource "openstack_networking_network_v2" "network" {
    name = "${name}"
  }
  resource "openstack_networking_subnet_v2" "subnet" {
    count      = 2
    network_id = openstack_networking_network_v2.network.id
    cidr       = "10.61.\${count.index}.0/24"
  }
  resource "openstack_networking_router_v2" "router" {
    name = "${name}"
  }
  resource "openstack_networking_router_interface_v2" "interface" {
    count     = 2
    router_id = openstack_networking_router_v2.router.id
    subnet_id = openstack_networking_subnet_v2.subnet[count.index].id
  }`;

const portOf = (index) => `openstack_networking_router_interface_v2.interface[${index}].port_id`;
const POLICY = "openstack_fw_policy_v2.policy.id";

const firewall = (name, { web, rules, policy = "", group, other, more = "" }) => `${base(name)}
  resource "openstack_fw_rule_v2" "web" {
    name = "${name}-web"
    ${web}
  }
  resource "openstack_fw_policy_v2" "policy" {
    name  = "${name}"
    rules = [${rules.map((rule) => `openstack_fw_rule_v2.${rule}.id`)}]
    ${policy}
  }
  resource "openstack_fw_group_v2" "subject" {
    name = "${name}"
    ${group}
  }
  resource "openstack_fw_group_v2" "other" {
    name  = "${name}-other"
    ports = [${other}]
  }
  ${more}`;

const rest = (name) => `resource "openstack_fw_rule_v2" "rest" { name = "${name}-rest" }`;

const lookups = `
  data "openstack_fw_rule_v2" "rule" {
    name             = openstack_fw_rule_v2.web.name
    protocol         = "TCP"
    destination_port = "80:90"
    depends_on       = [openstack_fw_policy_v2.policy]
  }
  data "openstack_fw_policy_v2" "policy" {
    policy_id = ${POLICY}
  }
  data "openstack_fw_group_v2" "group" {
    ingress_firewall_policy_id = openstack_fw_group_v2.subject.ingress_firewall_policy_id
  }`;

const WEB = `
  description            = "web"
  action                 = "allow"
  protocol               = "tcp"
  source_ip_address      = "10.0.0.0/8"
  destination_ip_address = "10.61.0.9"
  source_port            = "1024:65535"
  destination_port       = "80:90"`;

scenario("a firewall", {
  needs: ["real", "extension:fwaas_v2"],
  recover: ["other"],
  steps: [
    {
      hcl: ({ name }) =>
        firewall(name, {
          web: WEB,
          rules: ["web", "rest"],
          policy: "audited = true",
          group: `description = "edge"\ningress_firewall_policy_id = ${POLICY}\nports = [${portOf(0)}]`,
          other: portOf(1),
          more: rest(name) + lookups,
        }),
      import: true,
      async check({ fetch, id, state }) {
        expect(await fetch("web")).toMatchObject({ action: "allow", destination_port: "80:90", description: "web" });
        expect(await fetch("rest")).toMatchObject({ action: "deny", protocol: null, description: "" });
        expect(await fetch("policy")).toMatchObject({ audited: true, firewall_rules: [id("web"), id("rest")] });
        expect(await fetch("subject")).toMatchObject({ description: "edge", status: "ACTIVE" });
        expect(state("subject").status).toBe("ACTIVE");
        expect(state("data.rule")).toMatchObject({ id: id("web"), firewall_policy_id: [id("policy")] });
        expect(state("data.policy").rules).toEqual([id("web"), id("rest")]);
        expect(state("data.group")).toMatchObject({ id: id("subject"), ports: [state("interface[0]").port_id] });
      },
    },
    {
      // A rule goes while its policy lists it, and two groups swap their ports.
      hcl: ({ name }) =>
        firewall(name, {
          web: 'ip_version = 6\nsource_ip_address = "2001:db8::/32"\nenabled = false',
          rules: ["web"],
          policy: 'audited = true\ndescription = "reviewed"',
          group: `egress_firewall_policy_id = ${POLICY}\nadmin_state_up = false\nports = [${portOf(1)}]`,
          other: portOf(0),
        }),
      updates: ["web", "policy", "subject", "other"],
      async check({ fetch, id, state }) {
        expect(await fetch("web")).toMatchObject({ protocol: null, destination_port: null, ip_version: 6 });
        expect(await fetch("policy")).toMatchObject({ audited: true, firewall_rules: [id("web")] });
        expect(await fetch("subject")).toMatchObject({
          ingress_firewall_policy_id: null,
          egress_firewall_policy_id: id("policy"),
          ports: [state("interface[1]").port_id],
        });
      },
    },
    {
      hcl: ({ name }) => firewall(name, { web: 'source_port = "80"', rules: [], group: "", other: "" }),
      refused: /source_port needs the protocol/,
    },
    {
      hcl: ({ name }) =>
        firewall(name, {
          web: "",
          rules: [],
          group: `ingress_firewall_policy_id = ${POLICY}\nports = [${portOf(1)}]`,
          other: "",
        }),
      check: async ({ fetch }) => expect((await fetch("other")).ports).toEqual([]),
    },
  ],
});
