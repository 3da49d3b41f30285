import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { routedNetwork, routeLines } from "./support.ts";

const routesTo = (...destinations) => ({
  hcl: ({ name }) => `${routedNetwork(name)}
    resource "openstack_networking_router_routes_v2" "subject" {
      router_id = openstack_networking_router_interface_v2.link.router_id
      dynamic "routes" {
        for_each = ${JSON.stringify(destinations)}
        content {
          destination_cidr = routes.value
          next_hop         = "10.1.0.9"
        }
      }
    }
    data "openstack_networking_router_v2" "found" { router_id = openstack_networking_router_routes_v2.subject.id }`,
  async check({ fetch, id, state }) {
    expect(routeLines((await fetch("router")).routes)).toEqual(destinations.map((each) => `${each} via 10.1.0.9`));
    expect(id("subject")).toBe(id("router"));
    expect(
      state("data.found")
        .routes.map((route) => route.destination_cidr)
        .sort(),
    ).toEqual(destinations);
  },
});

scenario("all routes of a router", {
  steps: [
    routesTo("10.6.0.0/16", "10.7.0.0/16"),
    { ...routesTo("10.7.0.0/16", "10.8.0.0/16"), updates: ["subject"] },
    {
      outside: ({ http, id }) =>
        http("network").put(`routers/${id("router")}/remove_extraroutes`, {
          router: { routes: [{ destination: "10.8.0.0/16", nexthop: "10.1.0.9" }] },
        }),
      updates: ["subject"],
    },
  ],
});
