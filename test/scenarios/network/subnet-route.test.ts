import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { privateNetwork, routeLines } from "./support.ts";

const routes = (name, nextHop) => `${privateNetwork(name)}
  resource "openstack_networking_subnet_route_v2" "subject" {
    subnet_id        = openstack_networking_subnet_v2.subnet.id
    destination_cidr = "10.8.0.0/16"
    next_hop         = "${nextHop}"
  }
  resource "openstack_networking_subnet_route_v2" "sibling" {
    subnet_id        = openstack_networking_subnet_v2.subnet.id
    destination_cidr = "10.9.0.0/16"
    next_hop         = "10.1.0.9"
  }
  data "openstack_networking_subnet_v2" "found" {
    subnet_id  = openstack_networking_subnet_v2.subnet.id
    depends_on = [openstack_networking_subnet_route_v2.subject, openstack_networking_subnet_route_v2.sibling]
  }`;

const goesVia =
  (nextHop) =>
  async ({ fetch, id, state }) => {
    expect(routeLines((await fetch("subnet")).host_routes)).toEqual([
      `10.8.0.0/16 via ${nextHop}`,
      "10.9.0.0/16 via 10.1.0.9",
    ]);
    expect(id("subject")).toBe(`${id("subnet")}-route-10.8.0.0/16-${nextHop}`);
    expect(state("data.found").host_routes).toContainEqual({ destination_cidr: "10.8.0.0/16", next_hop: nextHop });
  };

scenario("host routes of a subnet", {
  steps: [
    { hcl: ({ name }) => routes(name, "10.1.0.7"), check: goesVia("10.1.0.7") },
    {
      hcl: ({ name }) => routes(`${name}-renamed`, "10.1.0.8"),
      updates: ["subnet"],
      replaces: ["subject"],
      check: goesVia("10.1.0.8"),
    },
  ],
});
