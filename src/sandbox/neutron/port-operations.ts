// Creates, updates and deletes ports without the API's policy checks. Routers, floating IPs and other services call these.
import { randomBytes } from "node:crypto";
import { assignAddresses } from "./addresses.ts";
import type { Changes, Input } from "./attributes.ts";
import { hasDuplicates } from "./checks.ts";
import { conflict, invalidInput, refused } from "./errors.ts";
import type { portAttributes } from "./port-attributes.ts";
import { checkPolicy } from "./qos.ts";
import type { DhcpOption, Port, PortForwarding } from "./rows.ts";
import { defaultGroup } from "./security-groups.ts";
import type { Context } from "./state.ts";
import { enforceQuota } from "./usage.ts";

export type PortChanges = Changes<typeof portAttributes>;

const MAX_ADDRESS_PAIRS = 10;

function macInUse({ db }: Context, networkId: string, mac: string): boolean {
  return db.ports.rows.first("mac", `${networkId} ${mac.toLowerCase()}`) !== undefined;
}

function takeMac(ctx: Context, networkId: string, wanted: string | undefined): string {
  const mac = wanted ?? `fa:16:3e${randomBytes(3).toString("hex").replace(/../g, ":$&")}`;
  if (!macInUse(ctx, networkId, mac)) return mac;
  if (!wanted) return takeMac(ctx, networkId, undefined);
  throw conflict(
    "MacAddressInUse",
    `Unable to complete operation for network ${networkId}. The mac address ${mac} is in use.`,
  );
}

function addressPairs(
  given: NonNullable<PortChanges["allowed_address_pairs"]>,
  portMac: string,
): Port["allowed_address_pairs"] {
  if (given.length > MAX_ADDRESS_PAIRS) {
    throw refused(
      "AllowedAddressPairExhausted",
      `The number of allowed address pair exceeds the maximum ${MAX_ADDRESS_PAIRS}.`,
    );
  }
  const pairs = given.map(({ ip_address, mac_address = portMac }) => {
    if (!ip_address) throw refused("AllowedAddressPairsMissingIP", "AllowedAddressPair must contain ip_address");
    return { mac_address, ip_address };
  });
  if (hasDuplicates(pairs)) throw refused("DuplicateAddressPairInRequest", "Request contains duplicate address pair.");
  return pairs;
}

/** Options are merged by name and IP version; a null value removes one. */
function mergeDhcpOptions(held: DhcpOption[], given: PortChanges["extra_dhcp_opts"] = []): DhcpOption[] {
  const options = new Map(held.map((option) => [`${option.ip_version} ${option.opt_name}`, option]));
  for (const { opt_name, opt_value, ip_version = 4 } of given) {
    if (opt_value?.trim() === "") throw invalidInput(`No valid key specs matched for the blank option '${opt_name}'`);
    if (opt_value === null) options.delete(`${ip_version} ${opt_name}`);
    else options.set(`${ip_version} ${opt_name}`, { opt_name, opt_value, ip_version });
  }
  return [...options.values()];
}

function checkPortSecurity(port: Port, changes: PortChanges): void {
  if (port.port_security_enabled) return;
  if (port.allowed_address_pairs.length > 0) {
    throw conflict(
      "AddressPairAndPortSecurityRequired",
      "Port Security must be enabled in order to have allowed address pairs on a port.",
    );
  }
  if (changes.security_groups?.length) {
    throw refused(
      "PortSecurityAndIPRequiredForSecurityGroups",
      "Port security must be enabled and port must have an IP address in order to use security groups.",
    );
  }
  if (port.security_groups.length > 0) {
    throw conflict(
      "PortSecurityPortHasSecurityGroup",
      "Port has security group associated. Cannot disable port security or IP address until security group is removed.",
    );
  }
}

/** Checks and applies every change except those to the addresses. */
function withChanges(ctx: Context, port: Port, changes: PortChanges): Port {
  const { fixed_ips: _, allowed_address_pairs: pairs, extra_dhcp_opts: options, ...plain } = changes;
  const next = { ...port, ...plain, extra_dhcp_opts: mergeDhcpOptions(port.extra_dhcp_opts, options) };
  if (pairs) next.allowed_address_pairs = addressPairs(pairs, next.mac_address);
  checkPolicy(ctx, changes);
  checkPortSecurity(next, changes);
  const groups = (changes.security_groups ?? []).map((id) => ctx.db.groups.find(id, ctx.caller));
  if (new Set(groups.map((group) => group.stateful)).size > 1) {
    throw conflict(
      "SecurityGroupConflict",
      "Error Cannot apply both stateful and stateless security groups on the same port at the same time while attempting the operation.",
    );
  }
  // Binding always succeeds at once, on any host.
  if ("binding:host_id" in changes) next.status = next["binding:host_id"] ? "ACTIVE" : "DOWN";
  return { ...next, security_groups: next.security_groups.toSorted() };
}

/** For other services. They go through Neutron's API, so the quota of the port's project holds. */
export function createPort(ctx: Context, input: Input<typeof portAttributes>): Port {
  enforceQuota(ctx.db, input.project_id, "port", 1);
  return addPort(ctx, input);
}

/** For Neutron's own ports. A router's interface counts towards the quota, but is never refused by it. */
export function addPort(ctx: Context, input: Input<typeof portAttributes>): Port {
  const { db, caller } = ctx;
  const network = db.networks.find(input.network_id, caller);
  const { project_id, network_id, device_owner = "" } = input;
  const trusted = device_owner.startsWith("network:");
  const secured = input.port_security_enabled ?? (network.port_security_enabled && !trusted);
  const holder = { network_id, device_owner, mac_address: takeMac(ctx, network_id, input.mac_address), fixed_ips: [] };
  const blank = db.ports.add({
    ...holder,
    project_id,
    revision_number: 1,
    name: "",
    admin_state_up: true,
    status: "DOWN",
    device_id: "",
    fixed_ips: assignAddresses(ctx, holder, input.fixed_ips),
    ip_allocation: input.fixed_ips?.length === 0 ? "none" : "immediate",
    security_groups: secured && !trusted ? [defaultGroup(ctx, project_id).id] : [],
    port_security_enabled: secured,
    allowed_address_pairs: [],
    extra_dhcp_opts: [],
    "binding:vnic_type": "normal",
    "binding:host_id": "",
    "binding:profile": {},
    dns_name: "",
    dns_domain: "",
    qos_policy_id: null,
  });
  return db.ports.rows.insert(withChanges(ctx, blank, input));
}

/** Setting "binding:host_id" binds the port, and clearing it unbinds it. */
export function updatePort(ctx: Context, port: Port, changes: PortChanges): Port {
  if (changes.mac_address && changes.mac_address.toLowerCase() !== port.mac_address.toLowerCase()) {
    if (port["binding:host_id"]) {
      throw conflict(
        "PortBound",
        `Unable to complete operation on port ${port.id}, port is already bound, port type: ovs, old_mac ${port.mac_address}, new_mac ${changes.mac_address}.`,
      );
    }
    takeMac(ctx, port.network_id, changes.mac_address);
  }
  const next = withChanges(ctx, port, changes);
  if (changes.fixed_ips) next.fixed_ips = assignAddresses(ctx, next, changes.fixed_ips);
  for (const forwarding of ctx.db.forwardings.rows.by("internal_port_id", port.id)) {
    if (!next.fixed_ips.some((ip) => ip.ip_address === forwarding.internal_ip_address))
      deleteForwarding(ctx, forwarding);
  }
  return ctx.db.ports.change(port.id, next);
}

/** A floating IP leaves its router with its last forwarding. */
export function deleteForwarding({ db }: Context, { id, parent_id }: PortForwarding): void {
  db.forwardings.rows.delete(id);
  db.floatingIps.change(parent_id, db.forwardings.rows.first("parent_id", parent_id) ? {} : { router_id: null });
}

export function deletePort(ctx: Context, { id }: Pick<Port, "id">): void {
  const { db } = ctx;
  for (const forwarding of db.forwardings.rows.by("internal_port_id", id)) deleteForwarding(ctx, forwarding);
  for (const ip of db.floatingIps.rows.by("port_id", id)) {
    db.floatingIps.change(ip.id, { port_id: null, fixed_ip_address: null, router_id: null });
  }
  db.ports.rows.delete(id);
}
