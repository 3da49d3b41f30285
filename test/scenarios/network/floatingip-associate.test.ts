import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { externalNetworkId, portAt, routedNetwork } from "./support.ts";

const addressAndPorts = ({ name, cloud, externalId }, description) => `${routedNetwork(name, externalId)}
  ${portAt("one", "10.1.0.10")}
  ${portAt("two", "10.1.0.20", "10.1.0.21")}
  resource "openstack_networking_floatingip_v2" "address" {
    pool        = "${cloud.externalNetwork}"
    description = "${name} ${description}"
  }`;

const association = (port, body = "") => `
  resource "openstack_networking_floatingip_associate_v2" "subject" {
    floating_ip = openstack_networking_floatingip_v2.address.address
    port_id     = openstack_networking_port_v2.${port}.id
    depends_on  = [openstack_networking_router_interface_v2.link]
    ${body}
  }`;

const leadsTo =
  (port, address) =>
  async ({ fetch, id, state }) => {
    expect(await fetch("address")).toMatchObject({ port_id: id(port), fixed_ip_address: address });
    expect(state("subject")).toMatchObject({ id: id("address"), fixed_ip: address });
  };

scenario("a floating IP's association", {
  given: async (context) => ({ externalId: await externalNetworkId(context) }),
  steps: [
    {
      hcl: (given) => addressAndPorts(given, "first") + association("two", `fixed_ip = "10.1.0.21"`),
      check: leadsTo("two", "10.1.0.21"),
    },
    {
      hcl: (given) => addressAndPorts(given, "first"),
      check: async ({ fetch }) => expect((await fetch("address")).port_id).toBeNull(),
    },
    {
      hcl: (given) => addressAndPorts(given, "first") + association("two", `fixed_ip = "10.1.0.20"`),
      check: leadsTo("two", "10.1.0.20"),
    },
    {
      hcl: (given) => addressAndPorts(given, "second") + association("one"),
      updates: ["subject", "address"],
      check: leadsTo("one", "10.1.0.10"),
    },
  ],
});
