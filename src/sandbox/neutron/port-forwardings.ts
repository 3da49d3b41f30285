import { type Attributes, NAMED } from "./attributes.ts";
import { address, between, type Check, oneOf, text, uuid } from "./checks.ts";
import { collection } from "./collection.ts";
import { badRequest, conflict } from "./errors.ts";
import { forwardingView, routerBetween } from "./floating-ips.ts";
import { deleteForwarding } from "./port-operations.ts";
import type { PortForwarding } from "./rows.ts";
import type { Context } from "./state.ts";

const protocol: Check<string> = (value) =>
  oneOf("tcp", "udp", "icmp", "sctp", "dccp", "ipv6-icmp")(text(value).toLowerCase());

const attributes = {
  description: NAMED.description,
  protocol: { check: protocol },
  external_port: { check: between(1, 65535), required: true },
  internal_port: { check: between(1, 65535), required: true },
  internal_port_id: { check: uuid, required: true },
  internal_ip_address: { check: address, required: true },
} satisfies Attributes;

function bad(message: string): Error {
  return badRequest("port_forwarding", message);
}

function refuseCollision({ db }: Context, own: PortForwarding): void {
  const { rows } = db.forwardings;
  const rivals = {
    internal_port: rows
      .by("internal_port_id", own.internal_port_id)
      .filter((other) => other.internal_ip_address === own.internal_ip_address),
    external_port: rows.by("parent_id", own.parent_id),
  };
  for (const key of ["internal_port", "external_port"] as const) {
    if (
      rivals[key].some((other) => other.id !== own.id && other.protocol === own.protocol && other[key] === own[key])
    ) {
      const range = `${own[key]}:${own[key]}`;
      throw bad(
        `There is a port collision with the ${key}_range. The following ranges collides: ${range} and ${range}`,
      );
    }
  }
}

/** Checks a stored forwarding, and ties its floating IP to the router that serves it. */
function connect(ctx: Context, forwarding: PortForwarding): PortForwarding {
  const { db, caller } = ctx;
  const { internal_port_id: portId, internal_ip_address: wanted } = forwarding;
  const floating = db.floatingIps.find(forwarding.parent_id);
  const external = floating.floating_network_id;
  refuseCollision(ctx, forwarding);
  if (floating.port_id) {
    throw conflict(
      "FloatingIPPortAlreadyAssociated",
      `Cannot associate floating IP ${floating.floating_ip_address} (${floating.id}) with port ${portId} using fixed IP ${wanted}, as that fixed IP already has a floating IP on external network ${external}.`,
    );
  }
  const ip = db.ports.find(portId, caller).fixed_ips.find((held) => held.ip_address === wanted);
  if (!ip) throw bad(`Requested internal IP address ${wanted} is not suitable for internal neutron port ${portId}`);
  const router = routerBetween(ctx, ip.subnet_id, external);
  if (!router) throw bad(`External network ${external} is not reachable from subnet ${ip.subnet_id}`);
  if ((floating.router_id ?? router.id) !== router.id) {
    throw bad(`The Floating IP ${floating.id} had been set on router ${floating.router_id}`);
  }
  db.floatingIps.change(floating.id, { router_id: router.id });
  return forwarding;
}

export const portForwardings = collection({
  path: "/floatingips/:parent/port_forwardings",
  singular: "port_forwarding",
  table: (db) => db.forwardings,
  parent: ({ db, parent, caller }) => db.floatingIps.find(parent, caller),
  attributes,
  readOnly: [],
  filters: "protocol external_port internal_port_id",
  untagged: true,
  view: (_, forwarding) => ({ ...forwardingView(forwarding), description: forwarding.description }),
  create: (call, input) =>
    connect(call, call.db.forwardings.add({ protocol: "tcp", ...input, parent_id: call.parent })),
  update: (ctx, { id }, changes) => void connect(ctx, ctx.db.forwardings.change(id, changes)),
  remove: deleteForwarding,
});
