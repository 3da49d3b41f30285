import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError } from "../../cloud/errors.ts";
import { canonicalAddress, canonicalPrefix, ipAddress, ipPrefix, ipVersionOf } from "../../kit/addresses.ts";
import { swap } from "../../kit/members.ts";
import type { State } from "../../schema/inferred.ts";
import { hasExtension, type Route, routers } from "./api.ts";

export const routeFields = {
  destination_cidr: ipPrefix("The addresses that the route leads to.").api("destination").required(),
  next_hop: ipAddress("Where their packets are sent.").api("nexthop").required(),
};
type RouteValues = State<typeof routeFields>;

export const toRoute = (values: RouteValues): Route => ({
  destination: values.destination_cidr,
  nexthop: values.next_hop,
});
export const fromRoute = (route: Route): RouteValues => ({
  destination_cidr: route.destination,
  next_hop: route.nexthop,
});
export const routeKey = (route: Route): string =>
  `${canonicalPrefix(route.destination)} ${canonicalAddress(route.nexthop)}`;

export const routeId = (ownerId: string, route: Route): string =>
  `${ownerId}-route-${route.destination}-${route.nexthop}`;

export function parseRouteId(id: string): { ownerId: string; route: Route } {
  const [, ownerId, destination, nexthop] = /^(.+)-route-([^-]+)-([^-]+)$/.exec(id) ?? [];
  if (ownerId && destination && nexthop && ipVersionOf(destination) && ipVersionOf(nexthop)) {
    return { ownerId, route: { destination, nexthop } };
  }
  throw new CloudError("A route's id must have the form <id>-route-<destination CIDR>-<next hop>.");
}

/** Neutron wants a prefix length, and no host bits. */
export const normalRoute = ({ destination, nexthop }: Route): Route => ({
  destination: canonicalPrefix(destination),
  nexthop: canonicalAddress(nexthop),
});

/** Changes these routes alone, whoever else is changing the router's. */
export async function changeRouterRoutes(
  cloud: Cloud,
  id: string,
  drop: Route[],
  add: Route[],
  repeatable = true,
): Promise<void> {
  const added = add.map(normalRoute);
  if (!(await hasExtension(cloud, "extraroute-atomic"))) {
    return cloud.modify(routers, id, (router) => ({ routes: swap(router.routes, drop, added, routeKey) }), {
      repeatable,
    });
  }
  const send = async (action: string, routes: Route[]): Promise<void> => {
    if (routes.length > 0)
      await cloud.call(routers, [id, action], { method: "PUT", body: { router: { routes } }, repeatable });
  };
  await cloud.lock(routers, id, async () => {
    await send("add_extraroutes", added);
    await send("remove_extraroutes", drop.map(normalRoute));
  });
}
