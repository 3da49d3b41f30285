import { ApiError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { collection } from "./collection.ts";
import { FLOATING_IP, isRouterInterface, ROUTER_GATEWAY } from "./device-owners.ts";
import { badRequest, conflict, disallowed, malformed } from "./errors.ts";
import { portAttributes } from "./port-attributes.ts";
import { addPort, deletePort, type PortChanges, updatePort } from "./port-operations.ts";
import type { Port } from "./rows.ts";
import { type Context, owns } from "./state.ts";
import { refuseIfTrunked, trunkDetails } from "./trunks.ts";

const DNS_DOMAIN = "sandbox.test.";

/** The first of the given attributes that policy denies to the caller. */
function deniedAttribute(
  { db, caller }: Context,
  networkId: string,
  given: PortChanges,
  creating: boolean,
): string | undefined {
  // The default policy keeps the profile for the service role, which not even admin has.
  if ("binding:profile" in given) return "binding:profile";
  if (!creating && given.mac_address && !caller.admin) return "mac_address";
  const network = db.networks.find(networkId, caller);
  if (owns(caller, network)) return undefined;
  if (creating && !network.shared) {
    throw new ApiError(403, "HTTPForbidden", `Tenant ${caller.projectId} not allowed to create port on this network`);
  }
  if (given.device_owner?.startsWith("network:")) return "device_owner";
  if (creating ? given.fixed_ips?.some((ip) => ip.ip_address) : given.fixed_ips) return "fixed_ips";
  return ["mac_address", "port_security_enabled", "allowed_address_pairs"].find((key) => key in given);
}

function checkRequest(ctx: Context, networkId: string, given: PortChanges, verb: "create" | "update"): void {
  const { dns_name = "" } = given;
  if (dns_name.endsWith(".") && !dns_name.endsWith(`.${DNS_DOMAIN}`)) {
    throw malformed(
      `Invalid input for dns_name. Reason: The dns_name passed is a FQDN. Its higher level labels must be equal to the dns_domain option in neutron.conf, that has been set to '${DNS_DOMAIN}'.`,
    );
  }
  const denied = deniedAttribute(ctx, networkId, given, verb === "create");
  if (denied) throw disallowed(`${verb}_port`, denied);
}

function isHeldByRouting({ db }: Context, port: Port): boolean {
  if (port.device_owner === FLOATING_IP) return db.floatingIps.rows.get(port.device_id) !== undefined;
  return (
    (isRouterInterface(port) || port.device_owner === ROUTER_GATEWAY) &&
    db.routers.rows.get(port.device_id) !== undefined
  );
}

function dnsAssignment({ dns_name, fixed_ips }: Port): Json[] {
  return fixed_ips.map(({ ip_address }) => {
    const name = dns_name || `host-${ip_address.replace(/[.:]/g, "-")}`;
    return { ip_address, hostname: name.split(".")[0], fqdn: name.endsWith(".") ? name : `${name}.${DNS_DOMAIN}` };
  });
}

export const ports = collection({
  path: "/ports",
  singular: "port",
  table: (db) => db.ports,
  // Neutron takes tags in the POST of a port, and drops them.
  attributes: { ...portAttributes, tags: { check: () => [], only: "create" } },
  readOnly: [
    "status",
    "dns_assignment",
    "ip_allocation",
    "binding:vif_type",
    "binding:vif_details",
    "resource_request",
    "trunk_details",
    "qos_network_policy_id",
  ],
  filters:
    "name network_id admin_state_up status mac_address fixed_ips device_id device_owner security_groups port_security_enabled binding:host_id ip_allocation",
  adminView: ["binding:host_id", "binding:profile", "binding:vif_type", "binding:vif_details", "resource_request"],
  bulk: true,
  mayWrite: ({ db, caller }, port) => owns(caller, db.networks.find(port.network_id)),
  view: (ctx, port) => ({
    "binding:vif_type": port["binding:host_id"] ? "ovs" : "unbound",
    "binding:vif_details": port["binding:host_id"] ? { port_filter: true, bound_drivers: { 0: "sandbox" } } : {},
    dns_assignment: dnsAssignment(port),
    qos_network_policy_id: ctx.db.networks.find(port.network_id).qos_policy_id,
    resource_request: null,
    ...trunkDetails(ctx, port),
    ...port,
  }),
  create(ctx, input) {
    checkRequest(ctx, input.network_id, input, "create");
    return addPort(ctx, input);
  },
  update(ctx, port, changes) {
    checkRequest(ctx, port.network_id, changes, "update");
    if (changes.fixed_ips && isRouterInterface(port) && isHeldByRouting(ctx, port)) {
      throw badRequest("ports", `IP updates for port ${port.id} are not allowed`);
    }
    updatePort(ctx, port, changes);
  },
  remove(ctx, port) {
    if (isHeldByRouting(ctx, port)) {
      throw conflict(
        "ServicePortInUse",
        `Port ${port.id} cannot be deleted directly via the port API: has device owner ${port.device_owner}.`,
      );
    }
    refuseIfTrunked(ctx, port);
    deletePort(ctx, port);
  },
});
