import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { externalNetworkId, portAt, routedNetwork } from "./support.ts";

// Neutron draws ids for other tests on physnet2, and network.test.ts stays below 4000.
const VLAN = 4017;

const subPort = ([label, vlan]) => `
    sub_port {
      port_id           = openstack_networking_port_v2.${label}.id
      segmentation_type = "vlan"
      segmentation_id   = ${vlan}
    }`;

const configuration = ({ name, cloud, externalId }, first) => {
  const pick = (before, after) => (first ? before : after);
  return `${routedNetwork(name, externalId)}
  ${portAt("parent", "10.1.0.10")}${portAt("a", "10.1.0.11")}${portAt("b", "10.1.0.12")}
  resource "openstack_networking_trunk_v2" "subject" {
    name           = "${name}"
    description    = ${pick('"host"', null)}
    port_id        = openstack_networking_port_v2.parent.id
    admin_state_up = ${!first}
    tags           = ["${pick("old", "new")}"]
    ${Object.entries(pick({ a: 100 }, { a: 101, b: 100 }))
      .map(subPort)
      .join("")}
  }
  resource "openstack_networking_floatingip_v2" "address" { pool = "${cloud.externalNetwork}" }
  resource "openstack_networking_portforwarding_v2" "forwarding" {
    floatingip_id       = openstack_networking_floatingip_v2.address.id
    protocol            = "${pick("tcp", "udp")}"
    external_port       = ${pick(2222, 5353)}
    internal_port       = ${pick(22, 53)}
    internal_port_id    = openstack_networking_port_v2.${pick("parent", "a")}.id
    internal_ip_address = "${pick("10.1.0.10", "10.1.0.11")}"
    description         = ${pick('"ssh"', null)}
    depends_on          = [openstack_networking_router_interface_v2.link]
  }
  resource "openstack_networking_network_v2" "routed" { name = "${name}-routed" }
  resource "openstack_networking_segment_v2" "rack" {
    name             = "${name}${pick("", "-2")}"
    description      = ${pick('"rack"', null)}
    network_id       = openstack_networking_network_v2.routed.id
    network_type     = "vlan"
    physical_network = "physnet1"
    segmentation_id  = ${VLAN}
  }`;
};

const lookups = `
  data "openstack_networking_trunk_v2" "found" {
    name           = openstack_networking_trunk_v2.subject.name
    admin_state_up = true
    tags           = ["new"]
  }
  data "openstack_networking_segment_v2" "by_id" { segment_id = openstack_networking_segment_v2.rack.id }
  data "openstack_networking_segment_v2" "by_vlan" {
    network_id      = openstack_networking_segment_v2.rack.network_id
    segmentation_id = ${VLAN}
  }`;

const vlans = (subPorts) => Object.fromEntries(subPorts.map((each) => [each.port_id, each.segmentation_id]));

scenario("a trunk, a port forwarding and a segment", {
  needs: ["admin"],
  given: async (context) => ({ externalId: await externalNetworkId(context) }),
  steps: [
    {
      hcl: (context) => configuration(context, true),
      async check({ fetch, id, state }) {
        const trunk = await fetch("subject");
        expect(trunk).toMatchObject({ admin_state_up: false, description: "host", tags: ["old"] });
        expect(vlans(trunk.sub_ports)).toEqual({ [id("a")]: 100 });
        expect(await fetch("forwarding")).toMatchObject({ external_port: 2222, internal_port: 22, description: "ssh" });
        expect(await fetch("rack")).toMatchObject({ physical_network: "physnet1", segmentation_id: VLAN });
        expect(state("rack").created_at).toMatch(/^[\d-]{10} [\d:]{8} \+0000 UTC$/);
      },
    },
    {
      hcl: (context) => configuration(context, false) + lookups,
      updates: ["subject", "forwarding", "rack"],
      async check({ name, fetch, id, state }) {
        const wanted = { [id("a")]: 101, [id("b")]: 100 };
        expect([(await fetch("subject")).sub_ports, state("data.found").sub_port].map(vlans)).toEqual([wanted, wanted]);
        expect(state("data.found")).toMatchObject({ id: id("subject"), port_id: id("parent"), description: "" });
        expect(await fetch("forwarding")).toMatchObject({
          protocol: "udp",
          external_port: 5353,
          internal_port: 53,
          internal_port_id: id("a"),
          internal_ip_address: "10.1.0.11",
          description: "",
        });
        const segment = { segment_id: id("rack"), name: `${name}-2`, description: "", network_type: "vlan" };
        expect([state("data.by_id"), state("data.by_vlan")]).toMatchObject([segment, segment]);
      },
    },
  ],
  recover: [],
});
