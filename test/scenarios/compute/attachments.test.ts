import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { externalNetworkId, portAt, routedNetwork } from "../network/support.ts";

const attachments = ({ name, cloud, externalId }, networking, nic) => `${routedNetwork(name, externalId)}
  ${portAt("ready", "10.1.0.10")}
  resource "openstack_compute_instance_v2" "server" {
    name        = "${name}"
    image_name  = "cirros"
    flavor_name = "m1.tiny"
    ${networking}
  }
  resource "openstack_compute_interface_attach_v2" "nic" {
    instance_id = openstack_compute_instance_v2.server.id
    ${nic}
  }
  resource "openstack_networking_floatingip_v2" "address" {
    pool        = "${cloud.externalNetwork}"
    description = "${name}"
  }
  resource "openstack_compute_floatingip_associate_v2" "association" {
    floating_ip = openstack_networking_floatingip_v2.address.address
    instance_id = openstack_compute_interface_attach_v2.nic.instance_id
    depends_on  = [openstack_networking_router_interface_v2.link]
  }`;

const leadsTo =
  (attached, address) =>
  async ({ fetch }) => {
    expect((await fetch("nic")).fixed_ips).toMatchObject([{ ip_address: attached }]);
    expect((await fetch("address")).fixed_ip_address).toBe(address);
  };

scenario("an interface and a floating IP on a server", {
  given: async (context) => ({ externalId: await externalNetworkId(context) }),
  steps: [
    {
      hcl: (given) => attachments(given, `network_mode = "none"`, "port_id = openstack_networking_port_v2.ready.id"),
      check: leadsTo("10.1.0.10", "10.1.0.10"),
      import: true,
    },
    {
      hcl: (given) =>
        attachments(
          given,
          `network {
             uuid        = openstack_networking_subnet_v2.subnet.network_id
             fixed_ip_v4 = "10.1.0.30"
           }`,
          `network_id = openstack_networking_network_v2.net.id
           fixed_ip   = "10.1.0.20"`,
        ),
      replaces: ["server", "nic", "association"],
      check: leadsTo("10.1.0.20", "10.1.0.30"),
    },
  ],
  // An imported server shows more NICs than it has blocks, which the engines accept but log.
  import: false,
  recover: ["association"],
});
