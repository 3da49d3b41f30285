import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { routedNetwork, routeLines } from "./support.ts";

const route = (label, destination, nextHop) => `
  resource "openstack_networking_router_route_v2" "${label}" {
    router_id        = openstack_networking_router_interface_v2.link.router_id
    destination_cidr = "${destination}"
    next_hop         = "${nextHop}"
  }`;

const via = (suffix, nextHop) => ({
  hcl: ({ name }) =>
    routedNetwork(name + suffix) +
    route("subject", "10.8.0.0/16", nextHop) +
    route("sibling", "10.9.0.0/16", "10.1.0.9"),
  async check({ fetch, id }) {
    expect(routeLines((await fetch("router")).routes)).toEqual([
      `10.8.0.0/16 via ${nextHop}`,
      "10.9.0.0/16 via 10.1.0.9",
    ]);
    expect(id("subject")).toBe(`${id("router")}-route-10.8.0.0/16-${nextHop}`);
  },
});

scenario("single routes of a router, which survive its update", {
  steps: [via("", "10.1.0.7"), { ...via("-renamed", "10.1.0.8"), updates: ["router"], replaces: ["subject"] }],
});
