import type { Cloud } from "../../cloud/cloud.ts";
import { ConflictError, unlessGone } from "../../cloud/errors.ts";
import { release, takeOver } from "../../cloud/recovery/takeover.ts";
import type { RestClient } from "../../cloud/rest/client.ts";
import { type Collection, ownerOf, type Row } from "../../cloud/rest/collection.ts";
import { ipVersionOf } from "../../kit/addresses.ts";
import { createLink } from "../../kit/links.ts";
import { claiming, intersect, swap, without } from "../../kit/members.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import { resource } from "../../schema/definition.ts";
import { block, ref } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import type { List } from "../../schema/listing.ts";
import type { DeleteOp, Op, Rules } from "../../schema/operations.ts";
import { type Route, routers, subnets } from "./api.ts";
import {
  changeRouterRoutes,
  fromRoute,
  normalRoute,
  parseRouteId,
  routeFields,
  routeId,
  routeKey,
  toRoute,
} from "./route-fields.ts";

const fields = { destination_cidr: routeFields.destination_cidr.forceNew(), next_hop: routeFields.next_hop.forceNew() };
const rules: Rules<typeof fields> = {
  next_hop: (want) =>
    ipVersionOf(want.next_hop) !== ipVersionOf(want.destination_cidr) &&
    "must be of the same IP version as destination_cidr",
};

/** A router or a subnet. */
interface RouteOwner {
  routes(cloud: RestClient, id: string, how?: "get" | "fetch"): Promise<Route[] | undefined>;
  change(cloud: Cloud, id: string, drop: Route[], add: Route[], repeatable?: boolean): Promise<void>;
}

const routerOwner: RouteOwner = {
  routes: async (cloud, id, how = "get") => (await cloud[how](routers, id))?.routes,
  change: changeRouterRoutes,
};

const subnetOwner: RouteOwner = {
  routes: async (cloud, id, how = "get") => (await cloud[how](subnets, id))?.host_routes,
  change: (cloud, id, drop, add, repeatable) =>
    cloud.modify(subnets, id, (row) => ({ host_routes: swap(row.host_routes, drop, add.map(normalRoute), routeKey) }), {
      repeatable,
    }),
};

const includes = (routes: Route[] | undefined, route: Route): boolean =>
  intersect(routes ?? [], [route], routeKey).length > 0;

async function hasRoute(owner: RouteOwner, cloud: Cloud, ownerId: string, route: Route): Promise<boolean> {
  return includes(await owner.routes(cloud, ownerId), route);
}

/** A route that is already there is somebody else's, and destroying ours would take it from them. */
async function addRoute(owner: RouteOwner, cloud: Cloud, ownerId: string, want: State<typeof fields>): Promise<string> {
  const route = toRoute(want);
  const id = routeId(ownerId, route);
  if (await hasRoute(owner, cloud, ownerId, route)) {
    throw new ConflictError(
      `The route to ${route.destination} via ${route.nexthop} already exists. Import it with the id ${id}`,
    );
  }
  await createLink(cloud, {
    name: "route",
    service: "network",
    id,
    ends: [ownerId],
    send: () => owner.change(cloud, ownerId, [], [route], false),
    exists: async (through) => includes(await owner.routes(through, ownerId, "fetch"), route),
  });
  return id;
}

const routesOf = (ownerId: string): string => `the routes of ${ownerId}`;

function removeRoutes(owner: RouteOwner, op: Op, ownerId: string, routes: Route[]): Promise<void> {
  return release(op, routesOf(ownerId), (taken) => {
    const leaving = routes.filter((route) => !taken.has(routeKey(route)));
    return unlessGone(owner.change(op.cloud, ownerId, leaving, []));
  });
}

async function removeRoute(owner: RouteOwner, op: DeleteOp<typeof fields>): Promise<void> {
  const { ownerId, route } = parseRouteId(op.id);
  await removeRoutes(owner, op, ownerId, [route]);
}

/** Lists the routes of every router or subnet. `field` is the argument that holds the router's or subnet's id. */
function listRoutes<R extends Row>(collection: Collection<R>, field: string, routesIn: (row: R) => Route[]): List {
  return async function* (op) {
    for (const row of await listedOnce(op, collection)) {
      const projectId = ownerOf(collection, row);
      for (const route of routesIn(row)) {
        yield { id: routeId(row.id, route), values: { [field]: row.id, ...fromRoute(route) }, projectId };
      }
    }
  };
}

export const subnetRoute = resource("openstack_networking_subnet_route_v2", {
  doc: "One route that a subnet gives to its hosts.",
  fields: { subnet_id: ref(subnets, "The subnet.").required().forceNew(), ...fields },
  rules,
  identity: { format: "<subnet id>-route-<destination CIDR>-<next hop>" },
  list: listRoutes(subnets, "subnet_id", (subnet) => subnet.host_routes),
  keys: { by: [["subnet_id", "destination_cidr", "next_hop"]] },
  create: ({ cloud, want }) => addRoute(subnetOwner, cloud, want.subnet_id, want),
  async read({ cloud, id }) {
    const { ownerId, route } = parseRouteId(id);
    return (await hasRoute(subnetOwner, cloud, ownerId, route))
      ? { subnet_id: ownerId, ...fromRoute(route) }
      : undefined;
  },
  delete: (op) => removeRoute(subnetOwner, op),
});

const routerId = ref(routers, "The router. It needs an interface on the next hop's subnet first.")
  .required()
  .forceNew();

export const routerRoute = resource("openstack_networking_router_route_v2", {
  doc: "One static route of a router.",
  fields: { router_id: routerId, ...fields },
  rules,
  identity: { format: "<router id>-route-<destination CIDR>-<next hop>" },
  list: listRoutes(routers, "router_id", (router) => router.routes),
  keys: { by: [["router_id", "destination_cidr", "next_hop"]] },
  create: ({ cloud, want }) => addRoute(routerOwner, cloud, want.router_id, want),
  async read({ cloud, id }) {
    const { ownerId, route } = parseRouteId(id);
    return (await hasRoute(routerOwner, cloud, ownerId, route))
      ? { router_id: ownerId, ...fromRoute(route) }
      : undefined;
  },
  delete: (op) => removeRoute(routerOwner, op),
});

export const routerRoutes = resource("openstack_networking_router_routes_v2", {
  doc: "Several static routes of a router. Routes that others add are left alone.",
  fields: { router_id: routerId, routes: block("A route to keep on the router.", routeFields).set() },
  identity: { format: "<router id>" },
  list: { none: "It describes a router's routes, which openstack_networking_router_route_v2 lists." },
  keys: { by: [] },
  async create(op) {
    const { router_id } = op.want;
    const routes = op.want.routes.map(toRoute);
    await takeOver(op, routesOf(router_id), routes.map(routeKey), () =>
      changeRouterRoutes(op.cloud, router_id, [], routes),
    );
    return router_id;
  },
  async read({ cloud, id, known, importing }) {
    const all = await routerOwner.routes(cloud, id);
    if (!all) return undefined;
    return {
      router_id: id,
      routes: (importing ? all : intersect(all, known.routes.map(toRoute), routeKey)).map(fromRoute),
    };
  },
  update({ cloud, id, want, prior, record }) {
    const [before, after] = [prior.routes.map(toRoute), want.routes.map(toRoute)];
    const claims = { both: swap(after, [], before, routeKey).map(fromRoute), wanted: want.routes };
    return claiming(
      (routes) => record({ routes }),
      claims,
      () => changeRouterRoutes(cloud, id, without(before, after, routeKey), without(after, before, routeKey)),
    );
  },
  delete: (op) => removeRoutes(routerOwner, op, op.id, op.prior.routes.map(toRoute)),
});
