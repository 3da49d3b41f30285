import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { type Body, parseReply } from "../../cloud/rest/collection.ts";
import { waitFor } from "../../cloud/rest/status.ts";
import { covers } from "../../kit/addresses.ts";
import { removeOnceFree } from "../../kit/blockers.ts";
import { listedOnce, listedRow } from "../../kit/rest-listing.ts";
import { abridge } from "../../kit/search.ts";
import { resource } from "../../schema/definition.ts";
import { bool, ref } from "../../schema/field.ts";
import { NOT_READ } from "../../schema/values.ts";
import { floatingIps, isRouterInterface, type Port, ports, type Route, routers, subnets } from "./api.ts";
import { neutronTimeouts } from "./common.ts";
import { changeRouterRoutes } from "./route-fields.ts";
import { routerInterfaceUsage } from "./usage.ts";

/** IPv6 subnets of one network share a port, so the port alone does not show that this interface exists. */
function isInterface(port: Port | undefined, subnetId: string | undefined): port is Port {
  return !!port && isRouterInterface(port) && (!subnetId || port.fixed_ips.some((ip) => ip.subnet_id === subnetId));
}

async function rangeOf(cloud: Cloud, subnetIds: readonly string[]): Promise<(address: string) => boolean> {
  const ranges = await Promise.all(subnetIds.map(async (id) => (await cloud.require(subnets, id)).cidr));
  return (address) => ranges.some((cidr) => covers(cidr, address));
}

async function routesThrough(cloud: Cloud, routerId: string, subnetIds: readonly string[]): Promise<Route[]> {
  const isInside = await rangeOf(cloud, subnetIds);
  return (await cloud.require(routers, routerId)).routes.filter(({ nexthop }) => isInside(nexthop));
}

async function usersOf(cloud: Cloud, routerId: string, subnetIds: readonly string[]): Promise<string[]> {
  const isInside = await rangeOf(cloud, subnetIds);
  const bound = (await cloud.list(floatingIps, { router_id: routerId })).filter(
    (ip) => ip.router_id === routerId && ip.fixed_ip_address && isInside(ip.fixed_ip_address),
  );
  const routes = await routesThrough(cloud, routerId, subnetIds);
  return abridge([
    ...bound.map((ip) => `floating IP ${ip.floating_ip_address} (${ip.id}), which leads to the port ${ip.port_id}`),
    ...routes.map(
      (route) => `the route to ${route.destination} via ${route.nexthop}, which force_destroy would remove`,
    ),
  ]);
}

const addedShape = v.object({ port_id: v.string() });

/** Gives the port's id. */
async function addInterface(cloud: Cloud, routerId: string, body: Body): Promise<string> {
  const subnetId = body.subnet_id as string | undefined;
  const recovery = { parents: ["subnet_id", "port_id"], key: [], unique: true, listsFirst: true };
  const { id } = await cloud.createBy({
    collection: { ...ports, name: "router interface", path: ["routers", routerId], parentId: routerId, recovery },
    body,
    rows: async (through) =>
      (await through.list(ports, { device_id: routerId }))
        .filter((port) => port.device_id === routerId && isInterface(port, subnetId))
        .map((port) => ({ id: port.id, port_id: port.id })),
    async send() {
      const reply = await cloud.call(routers, [routerId, "add_router_interface"], {
        method: "PUT",
        body,
        repeatable: false,
      });
      return { id: parseReply(addedShape, reply.body, "a router interface").port_id };
    },
  });
  return id;
}

export const routerInterface = resource("openstack_networking_router_interface_v2", {
  doc: "Joins a router to a subnet. Neutron deletes the interface's port with it, also one that was made separately.",
  usage: routerInterfaceUsage,
  fields: {
    router_id: ref(routers, "The router.").required().forceNew(),
    subnet_id: ref(subnets, "The subnet, whose gateway address the router takes.").auto().forceNew(),
    port_id: ref(ports, "An existing port to use instead.").auto().forceNew(),
    force_destroy: bool("Removes the routes through this interface when it is destroyed.")
      .default(false)
      .providerOnly(),
  },
  timeouts: neutronTimeouts,
  identity: { format: "<port id>" },
  keys: {
    by: [
      ["router_id", "port_id"],
      ["router_id", "subnet_id"],
    ],
  },
  // An interface with several subnets is one resource for each of them.
  async *list(op) {
    for (const port of await listedOnce(op, ports)) {
      if (!isInterface(port, undefined)) continue;
      for (const { subnet_id } of port.fixed_ips) {
        const values = { router_id: port.device_id, port_id: port.id, subnet_id };
        yield { ...listedRow(ports, port, values), known: { subnet_id } };
      }
    }
  },
  plan(draft) {
    // An import may omit or state both, so this rule applies only to new interfaces.
    const { subnet_id, port_id } = draft.config;
    if (draft.prior) return;
    if (!subnet_id && !port_id) draft.refuse("subnet_id", "or port_id is required");
    if (typeof subnet_id === "string" && typeof port_id === "string")
      draft.refuse("port_id", "cannot be used together with subnet_id");
  },
  create: ({ cloud, want: { router_id, subnet_id, port_id } }) =>
    cloud.lock(routers, router_id, () => addInterface(cloud, router_id, { subnet_id, port_id })),
  async finish({ cloud, id }) {
    await waitFor(cloud, ports, id, ["ACTIVE", "DOWN"]);
  },
  async read({ cloud, id, known }) {
    const port = await cloud.get(ports, id);
    if (!isInterface(port, known.subnet_id)) return undefined;
    const subnet_id = port.fixed_ips.length === 1 ? port.fixed_ips[0]?.subnet_id : NOT_READ;
    return { router_id: port.device_id, port_id: id, subnet_id, force_destroy: NOT_READ };
  },
  async delete({ cloud, id, prior: { router_id, subnet_id, force_destroy } }) {
    const port = await cloud.fetch(ports, id);
    if (!isInterface(port, subnet_id)) return;
    const leaving = subnet_id ? [subnet_id] : port.fixed_ips.map((ip) => ip.subnet_id);
    const body = subnet_id && port.fixed_ips.length > 1 ? { subnet_id } : { port_id: id };
    const remove = async (): Promise<void> => {
      if (force_destroy) await changeRouterRoutes(cloud, router_id, await routesThrough(cloud, router_id, leaving), []);
      await cloud.lock(routers, router_id, () =>
        cloud.call(routers, [router_id, "remove_router_interface"], { method: "PUT", body }),
      );
    };
    try {
      await removeOnceFree(cloud, "router interface", remove, () => usersOf(cloud, router_id, leaving));
    } catch (error) {
      // "Not found" may mean that our first attempt succeeded, or that we may not see the router. So check the port.
      if (isInterface(await cloud.fetch(ports, id).catch(() => port), subnet_id)) throw error;
    }
  },
});
