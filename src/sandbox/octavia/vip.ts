// The Neutron objects of a load balancer: the VIP port, the amphora's port behind it, and the group on both.
import { randomUUID } from "node:crypto";
import { ApiError } from "../core/errors.ts";
import { overlaps } from "../core/ip.ts";
import type { Json } from "../core/json.ts";
import { stableId } from "../keystone/directory.ts";
import { createPort, deletePort, updatePort } from "../neutron/port-operations.ts";
import type { FixedIp, Port, Standard } from "../neutron/rows.ts";
import { addGroup, deleteGroup } from "../neutron/security-groups.ts";
import type { Context as NeutronContext } from "../neutron/state.ts";
import { fault, invalid } from "./errors.ts";
import type { Context, OctaviaState, Row } from "./state.ts";

const OWNER = "Octavia";
const SERVICE_PROJECT = stableId("project service");

export interface VipRequest {
  vip_port_id: string | null;
  vip_network_id: string | null;
  vip_subnet_id: string | null;
  vip_address: string | null;
  additional_vips: Partial<FixedIp>[];
}

function asService(db: OctaviaState): NeutronContext {
  return { db: db.network, caller: { userId: "", projectId: SERVICE_PROJECT, admin: true } };
}

/** Finds a Neutron object that the request names. A missing one makes the request invalid. */
export function named<R extends Standard>(
  { caller }: Context,
  kind: { find(id: string, caller: Context["caller"]): R },
  label: string,
  id: unknown,
): R {
  try {
    return kind.find(String(id), caller);
  } catch (error) {
    throw error instanceof ApiError ? fault(400, `${label} ${id} not found.`) : error;
  }
}

/** The provider's driver makes the port, and its failure does not name the quota. */
function createVipPort(db: OctaviaState, input: Parameters<typeof createPort>[1]): Port {
  try {
    return createPort(asService(db), input);
  } catch (error) {
    if (!(error instanceof ApiError) || error.type !== "OverQuota") throw error;
    throw fault(500, "Provider 'amphora' reports error: ConflictException: 409");
  }
}

function newPort(ctx: Context, id: string, project_id: string, requested: VipRequest): [Port, FixedIp | undefined] {
  const { networks, subnets } = ctx.db.network;
  const { vip_network_id, vip_subnet_id, vip_address } = requested;
  if (!vip_network_id && !vip_subnet_id) {
    throw invalid("VIP must contain one of: vip_port_id, vip_network_id, vip_subnet_id.");
  }
  if (vip_network_id) named(ctx, networks, "Network", vip_network_id);
  const subnet = vip_subnet_id
    ? named(ctx, subnets, "Subnet", vip_subnet_id)
    : subnets.rows
        .by("network_id", String(vip_network_id))
        .sort((a, b) => a.ip_version - b.ip_version)
        .find(({ cidr }) => !vip_address || overlaps(cidr, vip_address));
  if (!subnet) {
    throw invalid(`Supplied network does not contain a subnet${vip_address ? " for VIP address specified" : ""}.`);
  }
  if (vip_network_id && subnet.network_id !== vip_network_id) throw fault(400, `Subnet ${subnet.id} not found.`);
  const fixed_ips = [
    { subnet_id: subnet.id, ...(vip_address && { ip_address: vip_address }) },
    ...requested.additional_vips,
  ];
  if (new Set(fixed_ips.map((ip) => ip.subnet_id)).size < fixed_ips.length) {
    throw invalid("Duplicate VIP subnet(s) specified. Only one IP can be bound per subnet.");
  }
  const port = createVipPort(ctx.db, {
    project_id,
    network_id: subnet.network_id,
    name: `octavia-lb-${id}`,
    admin_state_up: false,
    device_id: `lb-${id}`,
    device_owner: OWNER,
    fixed_ips,
  });
  return [port, port.fixed_ips.find((ip) => ip.subnet_id === subnet.id)];
}

function givenPort(ctx: Context, { vip_port_id, vip_subnet_id, vip_address }: VipRequest): [Port, FixedIp | undefined] {
  const port = named(ctx, ctx.db.network.ports, "Port", vip_port_id);
  if (port.device_id) throw invalid(`Port ${port.id} is already used by device ${port.device_id}.`);
  const fitting = port.fixed_ips.filter(
    (ip) => (vip_subnet_id ?? ip.subnet_id) === ip.subnet_id && (vip_address ?? ip.ip_address) === ip.ip_address,
  );
  return [port, fitting.length === 1 ? fitting[0] : undefined];
}

/** Returns the attributes that the load balancer gains. */
export function plugVip(ctx: Context, id: string, project_id: string, requested: VipRequest): Json {
  const [port, ip] = requested.vip_port_id ? givenPort(ctx, requested) : newPort(ctx, id, project_id, requested);
  if (!ip) throw invalid("VIP port's subnet could not be determined. Please specify either a VIP subnet or address.");
  const service = asService(ctx.db);
  addGroup(service, { project_id: SERVICE_PROJECT, name: `lb-${id}` });
  const amphora = randomUUID();
  const behind = createPort(service, {
    project_id: SERVICE_PROJECT,
    network_id: port.network_id,
    name: `octavia-lb-vrrp-${amphora}`,
    device_owner: OWNER,
    fixed_ips: [{ subnet_id: ip.subnet_id }],
    port_security_enabled: true,
    allowed_address_pairs: port.fixed_ips.map(({ ip_address }) => ({ ip_address })),
  });
  const additional = port.fixed_ips.filter((held) =>
    requested.additional_vips.some((a) => a.subnet_id === held.subnet_id),
  );
  return {
    vip_port_id: port.id,
    vip_network_id: port.network_id,
    vip_subnet_id: ip.subnet_id,
    vip_address: ip.ip_address,
    additional_vips: additional.map((held) => ({ ...held, port_id: port.id })),
    vrrp_port_id: behind.id,
  };
}

function portsOf({ network }: OctaviaState, balancer: Row): Port[] {
  return [balancer.vip_port_id, balancer.vrrp_port_id].flatMap((id) => network.ports.rows.get(String(id)) ?? []);
}

function ownGroups({ network }: OctaviaState, balancer: Row): string[] {
  const groups = network.groups.rows.by("name", `lb-${balancer.id}`);
  return groups.filter((group) => group.project_id === SERVICE_PROJECT).map(({ id }) => id);
}

/** Replaces whatever groups the ports hold, as every update of the load balancer does. */
export function secureVip(db: OctaviaState, balancer: Row): void {
  const security_groups = [...new Set([...ownGroups(db, balancer), ...(balancer.vip_sg_ids as string[])])];
  for (const port of portsOf(db, balancer)) {
    if (port.port_security_enabled) updatePort(asService(db), port, { security_groups });
  }
}

/** A port that the user supplied is kept, without Octavia's group. */
export function unplugVip(db: OctaviaState, balancer: Row): void {
  const service = asService(db);
  for (const port of portsOf(db, balancer)) if (port.device_owner === OWNER) deletePort(service, port);
  for (const id of ownGroups(db, balancer)) {
    for (const port of db.network.ports.rows.by("security_groups", id)) {
      db.network.ports.change(port.id, { security_groups: port.security_groups.filter((held) => held !== id) });
    }
    deleteGroup(service, id);
  }
}
