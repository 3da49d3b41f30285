import { scenario } from "../../support/scenario.ts";

// Upstream cannot look up a segment by its VLAN.
const configuration = (name, n) => `
  resource "openstack_networking_network_v2" "lan" { name = "${name}" }
  resource "openstack_networking_port_v2" "parent" { network_id = openstack_networking_network_v2.lan.id }
  resource "openstack_networking_port_v2" "child" { network_id = openstack_networking_network_v2.lan.id }
  resource "openstack_networking_trunk_v2" "trunk" {
    name           = "${name}-${n}"
    port_id        = openstack_networking_port_v2.parent.id
    admin_state_up = true
    sub_port {
      port_id           = openstack_networking_port_v2.child.id
      segmentation_type = "vlan"
      segmentation_id   = ${n}00
    }
  }
  resource "openstack_networking_segment_v2" "rack" {
    name             = "${name}-${n}"
    network_id       = openstack_networking_network_v2.lan.id
    network_type     = "vlan"
    physical_network = "physnet2"
    segmentation_id  = 3918
  }`;

const lookups = `
  data "openstack_networking_trunk_v2" "found" { name = openstack_networking_trunk_v2.trunk.name }
  data "openstack_networking_segment_v2" "by_name" { name = openstack_networking_segment_v2.rack.name }`;

scenario("a plain trunk and segment", {
  needs: ["admin"],
  steps: [{ hcl: ({ name }) => configuration(name, 1) }, { hcl: ({ name }) => configuration(name, 2) + lookups }],
});
