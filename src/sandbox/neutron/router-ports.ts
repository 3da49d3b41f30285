// How a router joins networks: its interfaces, its gateway, and the routes that depend on them.
import { block, overlaps } from "../core/ip.ts";
import { dig, type Json } from "../core/json.ts";
import { DISTRIBUTED_INTERFACE, isRouterInterface, ROUTER_GATEWAY, ROUTER_INTERFACE } from "./device-owners.ts";
import { badRequest, conflict, notFound, refused } from "./errors.ts";
import { addPort, deletePort, updatePort } from "./port-operations.ts";
import { checkPolicy } from "./qos.ts";
import type { FixedIp, Port, Router, Subnet } from "./rows.ts";
import { type Context, elevated, owns } from "./state.ts";

export interface GatewayInfo {
  network_id: string;
  enable_snat?: boolean;
  external_fixed_ips?: Partial<FixedIp>[];
  qos_policy_id?: string | null;
}

const MAX_ROUTES = 30;

export function interfacesOf({ db }: Context, router: Router): Port[] {
  return db.ports.rows.by("device_id", router.id).filter(isRouterInterface);
}

export function gatewayPort({ db }: Context, router: Router): Port | undefined {
  return db.ports.rows.get(router.gateway?.port_id ?? "");
}

export function interfaceOwner(router: Router): string {
  return router.distributed ? DISTRIBUTED_INTERFACE : ROUTER_INTERFACE;
}

function addressesOf(ctx: Context, router: Router): FixedIp[] {
  return [...interfacesOf(ctx, router), gatewayPort(ctx, router)].flatMap((port) => port?.fixed_ips ?? []);
}

function subnetsOf({ db }: Context, ips: FixedIp[]): Subnet[] {
  return ips.map((ip) => db.subnets.find(ip.subnet_id));
}

export function checkRoutes(ctx: Context, router: Router): void {
  if (router.routes.length > MAX_ROUTES) {
    throw refused(
      "RoutesExhausted",
      `Unable to complete operation for ${router.id}. The number of routes exceeds the maximum ${MAX_ROUTES}.`,
    );
  }
  const own = addressesOf(ctx, router);
  const invalid = (reason: string): Error =>
    refused(
      "InvalidRoutes",
      `Invalid format for routes: ${JSON.stringify(router.routes)}, the nexthop is ${reason} router`,
    );
  for (const { nexthop } of router.routes) {
    if (!subnetsOf(ctx, own).some(({ cidr }) => overlaps(cidr, nexthop))) throw invalid("not connected with");
    if (own.some((ip) => ip.ip_address === nexthop)) throw invalid("used by");
  }
}

function refuseOverlap(ctx: Context, router: Router, joining: Subnet[]): void {
  for (const held of subnetsOf(ctx, addressesOf(ctx, router))) {
    const clash = joining.find(({ cidr }) => overlaps(cidr, held.cidr));
    if (clash?.id === held.id) throw badRequest("router", `Router already has a port on subnet ${held.id}`);
    if (clash) {
      throw badRequest(
        "router",
        `Cidr ${clash.cidr} of subnet ${clash.id} overlaps with cidr ${held.cidr} of subnet ${held.id}`,
      );
    }
  }
}

function dropGateway(ctx: Context, router: Router, port: Port): void {
  if (ctx.db.floatingIps.rows.first("router_id", router.id)) {
    throw conflict(
      "RouterExternalGatewayInUseByFloatingIp",
      `Gateway cannot be updated for router ${router.id}, since a gateway to external network ${port.network_id} is required by one or more floating IPs.`,
    );
  }
  deletePort(ctx, port);
}

function attachGateway(ctx: Context, router: Router, { network_id, external_fixed_ips = [] }: GatewayInfo): Port {
  const { db, caller } = ctx;
  if (!db.networks.find(network_id, caller)["router:external"]) {
    throw badRequest("router", `Network ${network_id} is not an external network`);
  }
  const subnets = db.subnets.rows.by("network_id", network_id);
  const clash = external_fixed_ips.find((ip) => subnets.some((subnet) => subnet.gateway_ip === ip.ip_address));
  if (clash) throw badRequest("router", `External IP ${clash.ip_address} is the same as the gateway IP`);
  const fixed_ips = external_fixed_ips.length > 0 ? external_fixed_ips : undefined;
  const port = gatewayPort(ctx, router);
  if (port) return fixed_ips ? updatePort(elevated(ctx), port, { fixed_ips }) : port;
  refuseOverlap(ctx, router, subnets);
  return addPort(elevated(ctx), {
    project_id: "",
    network_id,
    fixed_ips,
    device_id: router.id,
    device_owner: ROUTER_GATEWAY,
  });
}

/** Replaces the gateway. If the request omits SNAT, it turns on again. Omitted addresses and QoS are kept. */
export function setGateway(ctx: Context, router: Router, info: GatewayInfo | null): void {
  const old = gatewayPort(ctx, router);
  if (old && old.network_id !== info?.network_id) dropGateway(ctx, router, old);
  if (info) checkPolicy(ctx, info);
  const { enable_snat = true, qos_policy_id = router.gateway?.qos_policy_id ?? null } = info ?? {};
  const gateway = info && { port_id: attachGateway(ctx, router, info).id, enable_snat, qos_policy_id };
  ctx.db.routers.change(router.id, { gateway });
}

function interfaceRequest(body: unknown): { portId?: string; subnetId?: string } {
  const [portId, subnetId] = ["port_id", "subnet_id"].map((key) => dig(body, key)?.toString());
  if (portId === undefined && subnetId === undefined)
    throw badRequest("router", "Either subnet_id or port_id must be specified");
  if (portId === "" || subnetId === "") throw badRequest("router", "'' is not a valid UUID");
  return { portId, subnetId };
}

function interfaceReply(router: Router, port: Port, subnets: Subnet[]): Json {
  const subnet_ids = subnets.map((subnet) => subnet.id);
  return {
    id: router.id,
    tenant_id: port.project_id,
    port_id: port.id,
    network_id: port.network_id,
    subnet_id: subnet_ids[0],
    subnet_ids,
  };
}

function joinByPort(ctx: Context, router: Router, port: Port): Json {
  if (port.device_id) {
    throw conflict(
      "PortInUse",
      `Unable to complete operation on port ${port.id} for network ${port.network_id}. Port already has an attached device ${port.device_id}.`,
    );
  }
  const subnets = subnetsOf(ctx, port.fixed_ips);
  if (subnets.length === 0) throw badRequest("router", "Router port must have at least one fixed IP");
  refuseOverlap(ctx, router, subnets);
  if (subnets.filter((subnet) => subnet.ip_version === 4).length > 1) {
    throw badRequest("router", "Cannot have multiple IPv4 subnets on router port");
  }
  return interfaceReply(
    router,
    updatePort(ctx, port, { device_id: router.id, device_owner: interfaceOwner(router) }),
    subnets,
  );
}

function joinBySubnet(ctx: Context, router: Router, subnet: Subnet): Json {
  const { id, network_id, gateway_ip } = subnet;
  if (!gateway_ip) throw badRequest("router", "Subnet for router interface must have a gateway IP");
  if (!owns(ctx.caller, subnet)) {
    throw badRequest(
      "router",
      `Cannot add interface to router because subnet ${id} is not owned by project making the request`,
    );
  }
  if (subnet.ipv6_address_mode && !subnet.ipv6_ra_mode) {
    throw badRequest(
      "router",
      `IPv6 subnet ${id} configured to receive RAs from an external router cannot be added to Neutron Router`,
    );
  }
  refuseOverlap(ctx, router, [subnet]);
  const ip = { subnet_id: id, ip_address: gateway_ip };
  // All IPv6 subnets of a network share one port of the router.
  const shared = interfacesOf(ctx, router).find(
    (port) =>
      subnet.ip_version === 6 &&
      port.network_id === network_id &&
      port.fixed_ips.some((held) => block(held.ip_address).version === 6),
  );
  const device = { project_id: router.project_id, device_id: router.id, device_owner: interfaceOwner(router) };
  const port = shared
    ? updatePort(ctx, shared, { fixed_ips: [...shared.fixed_ips, ip] })
    : addPort(ctx, { ...device, network_id, fixed_ips: [ip] });
  return interfaceReply(router, port, [subnet]);
}

export function addInterface(ctx: Context, router: Router, body: unknown): Json {
  const { db, caller } = ctx;
  const { portId, subnetId = "" } = interfaceRequest(body);
  if (portId && subnetId) throw badRequest("router", "Cannot specify both subnet-id and port-id");
  db.routers.change(router.id);
  return portId
    ? joinByPort(ctx, router, db.ports.find(portId, caller))
    : joinBySubnet(ctx, router, db.subnets.find(subnetId, caller));
}

function refuseIfNeeded({ db }: Context, router: Router, { id, cidr }: Subnet): void {
  const needed = `Router interface for subnet ${id} on router ${router.id} cannot be deleted, as it is required by one or more`;
  const targets = db.floatingIps.rows
    .by("router_id", router.id)
    .flatMap(
      (ip) => ip.fixed_ip_address ?? db.forwardings.rows.by("parent_id", ip.id).map((each) => each.internal_ip_address),
    );
  if (targets.some((target) => overlaps(cidr, target))) {
    throw conflict("RouterInterfaceInUseByFloatingIP", `${needed} floating IPs.`);
  }
  if (router.routes.some((route) => overlaps(cidr, route.nexthop)))
    throw conflict("RouterInterfaceInUseByRoute", `${needed} routes.`);
}

export function removeInterface(ctx: Context, router: Router, body: unknown): Json {
  const { db, caller } = ctx;
  const { portId, subnetId = "" } = interfaceRequest(body);
  const onSubnet = (port: Port): boolean => port.fixed_ips.some((ip) => ip.subnet_id === subnetId);
  const named = portId ? undefined : db.subnets.find(subnetId, caller);
  const port = interfacesOf(ctx, router).find((one) => (portId ? one.id === portId : onSubnet(one)));
  if (!port) {
    throw portId
      ? notFound("RouterInterfaceNotFound", `Router ${router.id} does not have an interface with id ${portId}`)
      : notFound("RouterInterfaceNotFoundForSubnet", `Router ${router.id} has no interface on subnet ${subnetId}`);
  }
  if (subnetId && !onSubnet(port)) {
    throw refused("SubnetMismatchForPort", `Subnet on port ${portId} does not match the requested subnet ${subnetId}.`);
  }
  const leaving = named ? [named] : subnetsOf(ctx, port.fixed_ips);
  for (const subnet of leaving) refuseIfNeeded(ctx, router, subnet);
  const fixed_ips = port.fixed_ips.filter((ip) => !leaving.some(({ id }) => id === ip.subnet_id));
  if (fixed_ips.length > 0) updatePort(ctx, port, { fixed_ips });
  else deletePort(ctx, port);
  db.routers.change(router.id);
  return interfaceReply(router, port, leaving);
}
