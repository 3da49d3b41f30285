import { randomUUID } from "node:crypto";
import { block } from "../core/ip.ts";
import type { Json } from "../core/json.ts";
import { type Attributes, type Changes, type Input, NAMED } from "./attributes.ts";
import { address, dnsDomain, dnsName, nullable, uuid } from "./checks.ts";
import { collection } from "./collection.ts";
import { FLOATING_IP } from "./device-owners.ts";
import { badRequest, conflict, notFound, refused } from "./errors.ts";
import { addPort, deleteForwarding, deletePort } from "./port-operations.ts";
import { checkPolicy, QOS } from "./qos.ts";
import { gatewayPort } from "./router-ports.ts";
import type { FixedIp, FloatingIp, Port, PortForwarding, Router } from "./rows.ts";
import { type Context, elevated } from "./state.ts";

const attributes = {
  ...QOS,
  description: NAMED.description,
  floating_network_id: { check: uuid, required: true, only: "create" },
  subnet_id: { check: nullable(uuid), only: "create" },
  floating_ip_address: { check: nullable(address), only: "create", admin: { unless: null } },
  port_id: { check: nullable(uuid) },
  fixed_ip_address: { check: nullable(address) },
  dns_name: { check: dnsName, only: "create" },
  dns_domain: { check: dnsDomain, only: "create" },
} satisfies Attributes;

type Association = Pick<FloatingIp, "port_id" | "fixed_ip_address" | "router_id">;

const UNASSOCIATED: Association = { port_id: null, fixed_ip_address: null, router_id: null };

function bad(message: string): Error {
  return badRequest("floatingip", message);
}

function isV4(ip: FixedIp): boolean {
  return block(ip.ip_address).version === 4;
}

function targetAddress(port: Port, wanted: string | null | undefined): FixedIp {
  const [ip, another] = port.fixed_ips.filter((one) => isV4(one) && (!wanted || one.ip_address === wanted));
  if (!ip && wanted) throw bad(`Port ${port.id} does not have fixed ip ${wanted}`);
  if (!ip) throw bad(`Cannot add floating IP to port ${port.id} that has no fixed IPv4 addresses`);
  if (another) {
    throw bad(
      `Port ${port.id} has multiple fixed IPv4 addresses.  Must provide a specific IPv4 address when assigning a floating IP`,
    );
  }
  return ip;
}

export function routerBetween(ctx: Context, subnetId: string, externalId: string): Router | undefined {
  return ctx.db.ports.rows
    .by("routedSubnet", subnetId)
    .flatMap((port) => ctx.db.routers.rows.get(port.device_id) ?? [])
    .find((one) => gatewayPort(ctx, one)?.network_id === externalId);
}

export function forwardingView(forwarding: PortForwarding): Json {
  const { id, protocol, internal_ip_address, internal_port_id, internal_port, external_port } = forwarding;
  return { id, protocol, internal_ip_address, internal_port_id, internal_port, external_port };
}

function associate(
  ctx: Context,
  floating: FloatingIp,
  { port_id, fixed_ip_address }: Changes<typeof attributes>,
): Association {
  const { db, caller } = ctx;
  const isForwarding = db.forwardings.rows.first("parent_id", floating.id) !== undefined;
  if (!port_id) {
    if (fixed_ip_address) throw bad("fixed_ip_address cannot be specified without a port_id");
    return { ...UNASSOCIATED, router_id: isForwarding ? floating.router_id : null };
  }
  if (isForwarding) {
    throw conflict("FipInUseByPortForwarding", `Floating IP ${floating.id} in use by Port Forwarding resources.`);
  }
  const external = floating.floating_network_id;
  const { subnet_id, ip_address } = targetAddress(db.ports.find(port_id, caller), fixed_ip_address);
  const router = routerBetween(ctx, subnet_id, external);
  if (!router) {
    throw notFound(
      "ExternalGatewayForFloatingIPNotFound",
      `External network ${external} is not reachable from subnet ${subnet_id}.  Therefore, cannot associate Port ${port_id} with a Floating IP.`,
    );
  }
  const rivals = db.floatingIps.rows.by("port_id", port_id).filter((other) => other.id !== floating.id);
  if (rivals.some((other) => other.fixed_ip_address === ip_address && other.floating_network_id === external)) {
    throw conflict(
      "FloatingIPPortAlreadyAssociated",
      `Cannot associate floating IP ${floating.floating_ip_address} (${floating.id}) with port ${port_id} using fixed IP ${ip_address}, as that fixed IP already has a floating IP on external network ${external}.`,
    );
  }
  return { port_id, fixed_ip_address: ip_address, router_id: router.id };
}

function createFloatingIp(ctx: Context, input: Input<typeof attributes>): FloatingIp {
  const { db, caller } = ctx;
  const { subnet_id, floating_ip_address, ...own } = input;
  const network_id = input.floating_network_id;
  if (!db.networks.find(network_id, caller)["router:external"])
    throw bad(`Network ${network_id} is not a valid external network`);
  if (!db.subnets.rows.by("network_id", network_id).some((subnet) => subnet.ip_version === 4)) {
    throw bad(`Network ${network_id} does not contain any IPv4 subnet`);
  }
  checkPolicy(ctx, input);
  const id = randomUUID();
  const requested = { subnet_id: subnet_id ?? undefined, ip_address: floating_ip_address ?? undefined };
  const fixed_ips = subnet_id || floating_ip_address ? [requested] : undefined;
  const port = addPort(elevated(ctx), {
    project_id: "",
    network_id,
    fixed_ips,
    device_id: id,
    device_owner: FLOATING_IP,
  });
  db.ports.rows.update(port.id, { status: "N/A" });
  const ip = port.fixed_ips.find(isV4);
  if (!ip)
    throw refused("ExternalIpAddressExhausted", `Unable to find any IP address on external network ${network_id}.`);
  const defaults = { id, status: "DOWN", dns_name: "", dns_domain: "", qos_policy_id: null };
  const floating = db.floatingIps.add({ ...defaults, ...own, ...UNASSOCIATED, floating_ip_address: ip.ip_address });
  return db.floatingIps.rows.update(id, associate(ctx, floating, input));
}

function portDetails({ name, network_id, mac_address, admin_state_up, status, device_id, device_owner }: Port): Json {
  return { name, network_id, mac_address, admin_state_up, status, device_id, device_owner };
}

export const floatingIps = collection({
  path: "/floatingips",
  singular: "floatingip",
  table: (db) => db.floatingIps,
  attributes,
  readOnly: ["status", "router_id", "port_details", "port_forwardings"],
  filters: "floating_network_id floating_ip_address fixed_ip_address port_id router_id status",
  view: ({ db }, floating) => ({
    port_details: floating.port_id && portDetails(db.ports.find(floating.port_id)),
    port_forwardings: db.forwardings.rows.by("parent_id", floating.id).map(forwardingView),
    ...floating,
  }),
  create: createFloatingIp,
  update(ctx, floating, changes) {
    checkPolicy(ctx, changes);
    // An empty body disassociates the address. Any other body without a port associates the same port again.
    const keepsPort = !("port_id" in changes) && Object.keys(changes).length > 0;
    const { description = floating.description, qos_policy_id = floating.qos_policy_id } = changes;
    ctx.db.floatingIps.change(floating.id, {
      description,
      qos_policy_id,
      ...associate(ctx, floating, keepsPort ? { ...changes, port_id: floating.port_id } : changes),
    });
  },
  remove(ctx, { id }) {
    for (const forwarding of ctx.db.forwardings.rows.by("parent_id", id)) deleteForwarding(ctx, forwarding);
    for (const port of ctx.db.ports.rows.by("device_id", id)) deletePort(ctx, port);
    ctx.db.floatingIps.rows.delete(id);
  },
});
