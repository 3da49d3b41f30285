import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { change, privateNetwork, qosPolicy, twoGroups } from "./support.ts";

const port = (name, body) => `${privateNetwork(name)}${twoGroups(name)}
  resource "openstack_networking_port_v2" "subject" {
    network_id = openstack_networking_subnet_v2.subnet.network_id
    depends_on = [openstack_networking_subnet_v2.subnet]
    ${body}
  }`;

const fixedIp = (address) => `fixed_ip {
  subnet_id  = openstack_networking_subnet_v2.subnet.id
  ip_address = "${address}"
}`;
const addresses = (found) => found.fixed_ips.map((each) => each.ip_address).sort();
const A = "openstack_networking_secgroup_v2.a.id";
const B = "openstack_networking_secgroup_v2.b.id";

scenario("a port", {
  steps: [
    {
      hcl: ({ name }) =>
        port(
          name,
          `
          name               = "${name}"
          description        = "first"
          admin_state_up     = false
          mac_address        = "fa:16:3e:00:00:01"
          dns_name           = "first"
          security_group_ids = [${A}]
          no_security_groups = false
          tags               = ["a"]
          ${fixedIp("10.1.0.20")}
          ${fixedIp("10.1.0.10")}
          allowed_address_pairs { ip_address = "10.1.0.200" }
          allowed_address_pairs {
            ip_address  = "10.7.0.0/24"
            mac_address = "fa:16:3e:00:00:02"
          }
          extra_dhcp_option {
            name  = "bootfile-name"
            value = "pxelinux.0"
          }
          extra_dhcp_option {
            name       = "domain-search"
            value      = "first.example"
            ip_version = 6
          }`,
        ),
      async check({ name, fetch, id, state }) {
        const found = await fetch("subject");
        expect(found).toMatchObject({
          name,
          description: "first",
          admin_state_up: false,
          mac_address: "fa:16:3e:00:00:01",
          dns_name: "first",
          security_groups: [id("a")],
          tags: ["a"],
        });
        expect(addresses(found)).toEqual(["10.1.0.10", "10.1.0.20"]);
        expect(found.allowed_address_pairs.map((pair) => `${pair.ip_address} ${pair.mac_address}`).sort()).toEqual([
          "10.1.0.200 fa:16:3e:00:00:01",
          "10.7.0.0/24 fa:16:3e:00:00:02",
        ]);
        expect(
          found.extra_dhcp_opts.map((each) => `${each.opt_name} ${each.opt_value} ${each.ip_version}`).sort(),
        ).toEqual(["bootfile-name pxelinux.0 4", "domain-search first.example 6"]);
        expect(state("subject").all_fixed_ips.toSorted()).toEqual(addresses(found));
        expect(state("subject").dns_assignment[0].hostname).toBe("first");
      },
      import: true,
    },
    {
      hcl: ({ name }) =>
        port(
          name,
          `
          name               = "${name}-renamed"
          admin_state_up     = true
          mac_address        = "fa:16:3e:00:00:01"
          dns_name           = "second"
          security_group_ids = [${B}]
          ${fixedIp("10.1.0.30")}
          extra_dhcp_option {
            name  = "bootfile-name"
            value = "ipxe.efi"
          }`,
        ),
      updates: ["subject"],
      async check({ name, fetch, id, state }) {
        expect(await fetch("subject")).toMatchObject({
          name: `${name}-renamed`,
          description: "",
          admin_state_up: true,
          dns_name: "second",
          security_groups: [id("b")],
          fixed_ips: [{ ip_address: "10.1.0.30" }],
          allowed_address_pairs: [],
          extra_dhcp_opts: [{ opt_name: "bootfile-name", opt_value: "ipxe.efi" }],
          tags: [],
        });
        expect(state("subject")).toMatchObject({ all_fixed_ips: ["10.1.0.30"], all_security_group_ids: [id("b")] });
      },
    },
    { outside: change("port", { security_groups: [] }), updates: ["subject"] },
  ],
});

scenario("a port from the cloud's defaults to no address and no group", {
  steps: [
    {
      hcl: ({ name }) => port(name, "security_group_ids = []"),
      async check({ fetch }) {
        const found = await fetch("subject");
        expect(found).toMatchObject({ admin_state_up: true, port_security_enabled: true });
        expect(found.fixed_ips).toHaveLength(1);
        expect(found.security_groups).toHaveLength(1);
      },
    },
    {
      hcl: ({ name }) => port(name, "no_fixed_ip = true\nno_security_groups = true\nport_security_enabled = false"),
      updates: ["subject"],
      async check({ fetch }) {
        expect(await fetch("subject")).toMatchObject({
          fixed_ips: [],
          security_groups: [],
          port_security_enabled: false,
        });
      },
    },
    {
      outside: (context) =>
        change("port", { port_security_enabled: true, security_groups: [context.id("a")] })(context),
      updates: ["subject"],
    },
    { hcl: ({ name }) => port(name, `no_fixed_ip = true\n${fixedIp("10.1.0.30")}`), refused: /no_fixed_ip/ },
  ],
});

const boundPort = ({ name, project, policy }, rack) =>
  port(
    name,
    `
    tenant_id     = "${project}"
    device_id     = "${name}"
    device_owner  = "test:appliance"
    qos_policy_id = "${policy}"
    value_specs   = { mac_address = "fa:16:3e:00:00:03" }
    binding {
      host_id   = "host-${rack}"
      vnic_type = "direct"
    }`,
  ) +
  `
  data "openstack_networking_port_v2" "found" { port_id = openstack_networking_port_v2.subject.id }`;

const isBound =
  (rack) =>
  async ({ name, fetch, state, project, policy }) => {
    const found = await fetch("subject");
    expect(found).toMatchObject({
      tenant_id: project,
      device_id: name,
      device_owner: "test:appliance",
      qos_policy_id: policy,
      mac_address: "fa:16:3e:00:00:03",
      "binding:host_id": `host-${rack}`,
      "binding:vnic_type": "direct",
    });
    expect(state("data.found").binding).toMatchObject([{ host_id: `host-${rack}`, vnic_type: "direct" }]);
    expect(state("subject").binding[0].vif_type).toBeTruthy();
  };

scenario("a bound port made for another project", {
  needs: ["admin"],
  given: async (context) => ({ project: await context.cloud.projectId("demo"), policy: await qosPolicy(context) }),
  steps: [
    { hcl: (given) => boundPort(given, 1), check: isBound(1) },
    { hcl: (given) => boundPort(given, 2), updates: ["subject"], check: isBound(2) },
  ],
  recover: [],
});

const profiled = (written, stored) => ({
  hcl: ({ name }) => `${port(name, `binding { profile = ${JSON.stringify(written)} }`)}
    data "openstack_networking_port_v2" "found" { port_id = openstack_networking_port_v2.subject.id }`,
  async check({ fetch, state }) {
    expect((await fetch("subject"))["binding:profile"]).toEqual(stored);
    expect(JSON.parse(state("data.found").binding[0].profile)).toEqual(stored);
  },
});

// Neutron's default policy keeps the profile from admin too.
scenario("a port's binding profile", {
  needs: ["service"],
  steps: [
    profiled('{"rack":1,"slot":"a"}', { rack: 1, slot: "a" }),
    { ...profiled('{ "slot": "b",  "lanes": [1, 2] }', { lanes: [1, 2], slot: "b" }), updates: ["subject"] },
  ],
  recover: [],
});

scenario("looking up ports", {
  steps: [
    {
      hcl: ({ name }) => `${privateNetwork(name)}${twoGroups(name)}
        resource "openstack_networking_port_v2" "p" {
          count              = 2
          network_id         = openstack_networking_network_v2.net.id
          name               = "${name}-\${count.index}"
          description        = "number \${count.index}"
          admin_state_up     = count.index == 1
          device_id          = "${name}"
          device_owner       = "test:appliance"
          dns_name           = "host\${count.index}"
          security_group_ids = [[${A}, ${B}][count.index]]
          tags               = ["n\${count.index}"]
          ${fixedIp("10.1.0.1${count.index}")}
          allowed_address_pairs { ip_address = "10.1.0.200" }
          extra_dhcp_option {
            name  = "bootfile-name"
            value = "ipxe.efi"
          }
        }
        locals {
          network = one(distinct([for p in openstack_networking_port_v2.p : p.network_id if p.id != ""]))
          second  = openstack_networking_port_v2.p[1]
        }
        ${["port", "port_ids"]
          .map(
            (type) => `
        data "openstack_networking_${type}_v2" "${type}_by_fields" {
          network_id     = local.network
          name           = "${name}-1"
          description    = "number 1"
          admin_state_up = true
          device_id      = "${name}"
          device_owner   = "test:appliance"
          dns_name       = "host1"
          mac_address    = local.second.mac_address
          project_id     = local.second.tenant_id
          tenant_id      = local.second.tenant_id
          status         = "DOWN"
          tags           = ["n1"]
        }
        data "openstack_networking_${type}_v2" "${type}_by_address" {
          network_id = local.network
          fixed_ip   = "10.1.0.10"
        }
        data "openstack_networking_${type}_v2" "${type}_by_group" {
          network_id         = local.network
          security_group_ids = [${B}]
        }`,
          )
          .join("")}
        data "openstack_networking_port_ids_v2" "sorted" {
          network_id     = local.network
          device_id      = "${name}"
          sort_key       = "name"
          sort_direction = "desc"
        }`,
      check({ state, id }) {
        expect(state("data.port_by_fields")).toMatchObject({
          id: id("p[1]"),
          all_fixed_ips: ["10.1.0.11"],
          all_security_group_ids: [id("b")],
          all_tags: ["n1"],
          allowed_address_pairs: [{ ip_address: "10.1.0.200" }],
          extra_dhcp_option: [{ name: "bootfile-name", value: "ipxe.efi", ip_version: 4 }],
          dns_assignment: [{ hostname: "host1", ip_address: "10.1.0.11" }],
        });
        expect(id("data.port_by_address")).toBe(id("p[0]"));
        expect(id("data.port_by_group")).toBe(id("p[1]"));
        expect(state("data.port_ids_by_fields").ids).toEqual([id("p[1]")]);
        expect(state("data.port_ids_by_address").ids).toEqual([id("p[0]")]);
        expect(state("data.port_ids_by_group").ids).toEqual([id("p[1]")]);
        expect(state("data.sorted").ids).toEqual([id("p[1]"), id("p[0]")]);
      },
    },
  ],
  recover: [],
});
