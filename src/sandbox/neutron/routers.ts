import { dig, isObject, type Json, without } from "../core/json.ts";
import { type Attributes, type Changes, checked, NAMED } from "./attributes.ts";
import { bool, type Check, fixedIps, nullable, routes, shape, text, uniqueList, uuid } from "./checks.ts";
import { collection } from "./collection.ts";
import { badRequest, conflict, disallowed } from "./errors.ts";
import { deletePort, updatePort } from "./port-operations.ts";
import {
  addInterface,
  checkRoutes,
  type GatewayInfo,
  gatewayPort,
  interfaceOwner,
  interfacesOf,
  removeInterface,
  setGateway,
} from "./router-ports.ts";
import type { Route, Router } from "./rows.ts";
import type { Context } from "./state.ts";

const gatewayShape = shape(
  { network_id: uuid },
  { enable_snat: bool, external_fixed_ips: fixedIps, qos_policy_id: nullable(uuid) },
);
const gatewayInfo: Check<GatewayInfo | null> = (value) =>
  value === null || (isObject(value) && Object.keys(value).length === 0) ? null : gatewayShape(value);

const attributes = {
  ...NAMED,
  admin_state_up: { check: bool },
  external_gateway_info: { check: gatewayInfo },
  distributed: { check: nullable(bool), admin: { unless: null } },
  ha: { check: nullable(bool), admin: { unless: null } },
  availability_zone_hints: { check: uniqueList(text), only: "create" },
  flavor_id: { check: uuid, only: "create" },
  routes: { check: routes, only: "update" },
} satisfies Attributes;

function applyChanges(ctx: Context, router: Router, changes: Changes<typeof attributes>, action: string): Router {
  const { db, caller } = ctx;
  const { external_gateway_info: info, distributed, ha, ...plain } = changes;
  const denied = ["enable_snat", "external_fixed_ips"].find((key) => !caller.admin && info && key in info);
  if (denied) throw disallowed(action, `external_gateway_info:${denied}`);
  if (info !== undefined) setGateway(ctx, router, info);
  const next = db.routers.change(router.id, {
    ...plain,
    distributed: distributed ?? router.distributed,
    ha: ha ?? router.ha,
  });
  checkRoutes(ctx, next);
  for (const port of next.distributed === router.distributed ? [] : interfacesOf(ctx, next)) {
    updatePort(ctx, port, { device_owner: interfaceOwner(next) });
  }
  return next;
}

function gatewayView(ctx: Context, router: Router): Json | null {
  const port = gatewayPort(ctx, router);
  if (!port || !router.gateway) return null;
  const { enable_snat, qos_policy_id } = router.gateway;
  return {
    network_id: port.network_id,
    external_fixed_ips: port.fixed_ips,
    enable_snat,
    ...(qos_policy_id && { qos_policy_id }),
  };
}

/** Both atomic calls are idempotent: they take the given routes out, and adding puts them back once. */
function editRoutes(ctx: Context, router: Router, body: unknown, add: boolean): undefined {
  const given = checked("routes", routes, dig(body, "router", "routes"));
  const isGiven = (route: Route): boolean =>
    given.some(({ destination, nexthop }) => destination === route.destination && nexthop === route.nexthop);
  const kept = router.routes.filter((route) => !isGiven(route));
  checkRoutes(ctx, ctx.db.routers.change(router.id, { routes: add ? [...kept, ...given] : kept }));
}

export const routers = collection({
  path: "/routers",
  singular: "router",
  table: (db) => db.routers,
  attributes,
  readOnly: ["status", "availability_zones"],
  filters: "name admin_state_up",
  adminView: ["distributed", "ha"],
  view: (ctx, router) => ({
    external_gateway_info: gatewayView(ctx, router),
    availability_zones: router.availability_zone_hints,
    ...without(router, ["gateway"]),
  }),
  create(ctx, input) {
    const blank = ctx.db.routers.add({
      project_id: input.project_id,
      name: "",
      admin_state_up: true,
      status: "ACTIVE",
      distributed: false,
      ha: false,
      availability_zone_hints: [],
      flavor_id: null,
      routes: [],
      gateway: null,
    });
    return applyChanges(ctx, blank, input, "create_router");
  },
  update(ctx, router, changes) {
    for (const key of ["distributed", "ha"] as const) {
      if (router.admin_state_up && (changes[key] ?? router[key]) !== router[key]) {
        throw badRequest(
          "router",
          `Cannot change the '${key}' attribute of active routers. Please set router admin_state_up to False prior to upgrade`,
        );
      }
    }
    applyChanges(ctx, router, changes, "update_router");
  },
  remove(ctx, router) {
    const attached = interfacesOf(ctx, router).map((port) => port.id);
    if (attached.length > 0)
      throw conflict("RouterInUse", `Router ${router.id} has ports still attached: ${attached.join(", ")}`);
    if (router.gateway) deletePort(ctx, { id: router.gateway.port_id });
    ctx.db.routers.rows.delete(router.id);
  },
  actions: {
    add_router_interface: addInterface,
    remove_router_interface: removeInterface,
    add_extraroutes: (ctx, router, body) => editRoutes(ctx, router, body, true),
    remove_extraroutes: (ctx, router, body) => editRoutes(ctx, router, body, false),
  },
});
