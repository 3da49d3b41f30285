import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { portAt, privateNetwork } from "./support.ts";

const apart = (name) => `${privateNetwork(name)}
  resource "openstack_networking_router_v2" "router" {
    name = "${name}"
  }`;

const joined = (name, body) => `${apart(name)}
  resource "openstack_networking_router_interface_v2" "subject" {
    router_id = openstack_networking_router_v2.router.id
    ${body}
  }`;
const BY_SUBNET = "subnet_id = openstack_networking_subnet_v2.subnet.id";

const holds =
  (address) =>
  async ({ fetch, id, state }) => {
    expect(await fetch("subject")).toMatchObject({
      device_id: id("router"),
      fixed_ips: [{ subnet_id: id("subnet"), ip_address: address }],
    });
    expect(state("subject")).toMatchObject({ port_id: id("subject"), subnet_id: id("subnet") });
  };

scenario("a router interface on a subnet", {
  steps: [
    { hcl: ({ name }) => joined(name, BY_SUBNET), check: holds("10.1.0.1"), import: true },
    {
      hcl: ({ name }) => joined(name, `${BY_SUBNET}\nforce_destroy = true`),
      updates: ["subject"],
      check: holds("10.1.0.1"),
    },
  ],
  import: false, // force_destroy is not in the cloud, so after an import it takes an update to record it
});

scenario("force_destroy removes the routes that hold an interface", {
  steps: [
    { hcl: ({ name }) => joined(name, `${BY_SUBNET}\nforce_destroy = true`) },
    {
      outside: ({ http, id }) =>
        http("network").put(`routers/${id("router")}/add_extraroutes`, {
          router: { routes: [{ destination: "10.8.0.0/16", nexthop: "10.1.0.8" }] },
        }),
      hcl: ({ name }) => apart(name),
      check: async ({ fetch }) => expect((await fetch("router")).routes).toEqual([]),
    },
  ],
  import: false,
  recover: [],
});

scenario("a router interface on a port", {
  steps: [
    {
      hcl: ({ name }) => joined(name, "port_id = openstack_networking_port_v2.port.id") + portAt("port", "10.1.0.5"),
      async check(context) {
        await holds("10.1.0.5")(context);
        expect(context.id("subject")).toBe(context.id("port"));
      },
    },
  ],
});
