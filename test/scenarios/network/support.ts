import type { User } from "../../support/cloud.ts";
import type { Json } from "../../support/http.ts";
import type { ScenarioContext } from "../../support/scenario-context.ts";

/** A network `net` with a subnet `subnet` on 10.1.0.0/24. */
export const privateNetwork = (name: string): string => `
  resource "openstack_networking_network_v2" "net" {
    name = "${name}"
  }
  resource "openstack_networking_subnet_v2" "subnet" {
    name       = "${name}"
    network_id = openstack_networking_network_v2.net.id
    cidr       = "10.1.0.0/24"
  }`;

/** The private network behind `router`, joined by `link`, with a gateway if an external network's id is given. */
export const routedNetwork = (name: string, externalId?: string): string => `${privateNetwork(name)}
  resource "openstack_networking_router_v2" "router" {
    name                = "${name}"
    external_network_id = ${JSON.stringify(externalId ?? null)}
  }
  resource "openstack_networking_router_interface_v2" "link" {
    router_id = openstack_networking_router_v2.router.id
    subnet_id = openstack_networking_subnet_v2.subnet.id
  }`;

/** A port on the private network with these addresses. */
export const portAt = (label: string, ...addresses: string[]): string => `
  resource "openstack_networking_port_v2" "${label}" {
    network_id = openstack_networking_network_v2.net.id
    dynamic "fixed_ip" {
      for_each = ${JSON.stringify(addresses)}
      content {
        subnet_id  = openstack_networking_subnet_v2.subnet.id
        ip_address = fixed_ip.value
      }
    }
  }`;

/** Groups `a` and `b`. */
export const twoGroups = (name: string): string =>
  ["a", "b"]
    .map((label) => `\nresource "openstack_networking_secgroup_v2" "${label}" { name = "${name}-${label}" }`)
    .join("");

/** Creates a Neutron object by plain HTTP, to be deleted after the scenario. */
export async function fixture(context: ScenarioContext, path: string, body: Json, user?: User): Promise<string> {
  const http = context.http("network", user);
  const [{ id }] = Object.values<Json>(await http.post(path, body));
  context.defer(() => http.delete(`${path}/${id}`));
  return id;
}

export async function externalNetworkId({ cloud, http }: ScenarioContext): Promise<string> {
  return (await http("network").get(`networks?name=${encodeURIComponent(cloud.externalNetwork)}`)).networks[0].id;
}

/** An external network of the scenario's own, so that its addresses are free. Needs admin. */
export async function ownExternalNetwork(
  context: ScenarioContext,
): Promise<{ externalId: string; full: string; roomy: string }> {
  const network = { name: `${context.name}-external`, "router:external": true };
  const externalId = await fixture(context, "networks", { network }, "admin");
  const subnet = (cidr: string): Promise<string> =>
    fixture(
      context,
      "subnets",
      { subnet: { network_id: externalId, cidr, ip_version: 4, enable_dhcp: false } },
      "admin",
    );
  // A /30 has one address beside its gateway, and this port takes it.
  const full = await subnet("192.0.2.0/30");
  await fixture(context, "ports", { port: { network_id: externalId, fixed_ips: [{ subnet_id: full }] } }, "admin");
  return { externalId, full, roomy: await subnet("198.51.100.0/24") };
}

export const qosPolicy = (context: ScenarioContext): Promise<string> =>
  fixture(context, "qos/policies", { policy: { name: context.name } }, "admin");

/** Changes a resource's object behind the engine's back: `change("port", { name: "x" })`. */
export const change =
  (key: string, fields: Json, resource = "subject") =>
  ({ http, id }: ScenarioContext): Promise<unknown> =>
    http("network").put(`${key.replaceAll("_", "-")}s/${id(resource)}`, { [key]: fields });

/** Routes as sorted "destination via next hop" lines. */
export const routeLines = (routes: Json[]): string[] =>
  routes.map((route) => `${route.destination} via ${route.nexthop}`).sort();
