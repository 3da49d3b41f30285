// The files here cover types whose usual scenario asks for something that upstream cannot do.
import { PUBLIC_KEY } from "../../scenarios/compute/public-key.ts";
import { portAt, privateNetwork, twoGroups } from "../../scenarios/network/support.ts";
import { scenario } from "../../support/scenario.ts";

const keys = ({ name }) => `
  resource "openstack_compute_keypair_v2" "generated" { name = "${name}-generated" }
  resource "openstack_compute_keypair_v2" "given" {
    name       = "${name}"
    public_key = "${PUBLIC_KEY}\\n"
  }
  data "openstack_compute_keypair_v2" "found" { name = openstack_compute_keypair_v2.given.id }
  data "openstack_identity_auth_scope_v3" "me" { name = "me" }`;

scenario("plain key pairs", { steps: [{ hcl: keys }] });

const server = (name, group, body) => `${privateNetwork(name)}${twoGroups(name)}${portAt("ready", "10.1.0.10")}
  resource "openstack_compute_keypair_v2" "key" {
    name       = "${name}"
    public_key = "${PUBLIC_KEY}"
  }
  resource "openstack_compute_instance_v2" "server" {
    name            = "${name}"
    image_name      = "cirros"
    key_pair        = openstack_compute_keypair_v2.key.name
    security_groups = [openstack_networking_secgroup_v2.${group}.name]
    user_data       = "#cloud-config"
    config_drive    = true
    ${body}
    network { name = openstack_networking_subnet_v2.subnet.name }
    vendor_options { ignore_resize_confirmation = false }
  }`;

const interfaces = `
  resource "openstack_compute_interface_attach_v2" "by_port" {
    instance_id = openstack_compute_instance_v2.server.id
    port_id     = openstack_networking_port_v2.ready.id
  }
  resource "openstack_compute_interface_attach_v2" "by_network" {
    instance_id = openstack_compute_interface_attach_v2.by_port.instance_id
    network_id  = openstack_networking_network_v2.net.id
    fixed_ip    = "10.1.0.20"
  }`;

scenario("a plain server, changed and then given interfaces", {
  steps: [
    { hcl: ({ name }) => server(name, "a", `flavor_name = "m1.tiny"\nmetadata = { a = "1" }`) },
    { hcl: ({ name }) => server(name, "b", `flavor_name = "m1.small"\nmetadata = { a = "2" }`) },
    { outside: ({ http, id }) => http("compute").post(`servers/${id("server")}/metadata`, { metadata: { a: "3" } }) },
    { hcl: ({ name }) => server(name, "b", `flavor_name = "m1.small"`) + interfaces },
  ],
});
