// A server's NICs are the Neutron ports that name it as their device.

import { canonical, overlaps } from "../core/ip.ts";
import { UNLIMITED } from "../core/quotas.ts";
import { createPort, deletePort, updatePort } from "../neutron/port-operations.ts";
import type { Network, Port } from "../neutron/rows.ts";
import { elevated } from "../neutron/state.ts";
import { usage } from "../neutron/usage.ts";
import { type Call, neutronOf } from "./call.ts";
import { refusal, restated } from "./errors.ts";
import { change } from "./lifecycle.ts";
import type { NovaState, Server } from "./state.ts";
import { zoneOf } from "./zones.ts";

/** Names an existing port, or else a network. */
export interface NicRequest {
  uuid?: string;
  port?: string | null;
  fixed_ip?: string;
  tag?: string;
}

export function portsOf(db: NovaState, server: Server): Port[] {
  return db.network.ports.rows.by("device_id", server.id);
}

function usableNetworks({ db }: Call, projectId: string): Network[] {
  return db.network.networks.rows.all().filter((network) => network.shared || network.project_id === projectId);
}

/** The NIC of a request that names no network: none, or one on the project's only network. */
export function defaultNics(call: Call, projectId: string, statusIfSeveral: number): NicRequest[] {
  const networks = usableNetworks(call, projectId);
  if (networks.length > 1) {
    throw refusal(statusIfSeveral, "Multiple possible networks found, use a Network ID to be more specific.");
  }
  return networks.map(({ id }) => ({ uuid: id }));
}

function freePort({ db, caller }: Call, id: string, statusIfMissing: number): Port {
  const port = restated(statusIfMissing, () => db.network.ports.find(id, caller), `Port id ${id} could not be found.`);
  if (port.device_id) throw refusal(409, `Port ${id} is still in use.`);
  return port;
}

/** Runs the checks that the API makes before any work starts. */
export function checkNic(call: Call, { uuid = "", port, fixed_ip }: NicRequest, statusIfMissing: number): void {
  const { networks, subnets, ports } = call.db.network;
  if (port) {
    if (fixed_ip) throw refusal(400, `Specified Fixed IP '${fixed_ip}' cannot be used with port '${port}'.`);
    const { fixed_ips, ip_allocation } = freePort(call, port, statusIfMissing);
    if (fixed_ips.length === 0 && ip_allocation === "immediate") {
      throw refusal(400, `Port ${port} requires a FixedIP in order to be used.`);
    }
    return;
  }
  restated(statusIfMissing, () => networks.find(uuid, call.caller));
  const ranges = subnets.rows.by("network_id", uuid);
  if (ranges.length === 0) throw refusal(400, `Network ${uuid} requires a subnet in order to boot instances on.`);
  const subnet = fixed_ip && ranges.find(({ cidr }) => overlaps(cidr, fixed_ip));
  const holder = subnet && ports.rows.first("address", `${subnet.id} ${canonical(fixed_ip)}`);
  if (holder) throw refusal(400, `Fixed IP address ${fixed_ip} is already in use on instance ${holder.device_id}.`);
}

/** Nova words this refusal itself. A ready-made port already counts. */
export function requirePortQuota({ db }: Call, project: string, nics: NicRequest[]): void {
  const needed = nics.filter(({ port }) => !port).length;
  const limit = db.network.quotas?.limit(project, "port") ?? UNLIMITED;
  if (needed === 0 || limit === UNLIMITED) return;
  if (usage(db.network, project, "port") + needed > limit) throw refusal(403, "Maximum number of ports exceeded");
}

function newPort(call: Call, server: Server, { uuid = "", fixed_ip }: NicRequest, groups: string[]): Port {
  const network = call.db.network.networks.find(uuid);
  if (network["router:external"] && !network.shared && !call.caller.admin) {
    throw refusal(403, `It is not allowed to create an interface on external network ${uuid}`);
  }
  if (groups.length > 0 && !network.port_security_enabled) {
    throw refusal(
      400,
      "Network requires port_security_enabled and subnet associated in order to apply security groups.",
    );
  }
  return restated(400, () =>
    createPort(neutronOf(call), {
      project_id: server.project_id,
      network_id: uuid,
      ...(fixed_ip && { fixed_ips: [{ ip_address: canonical(fixed_ip) }] }),
      ...(groups.length > 0 && { security_groups: groups }),
    }),
  );
}

function readyMadePort(call: Call, server: Server, id: string): Port {
  const port = freePort(call, id, 404);
  if (port.project_id !== server.project_id) throw refusal(400, `Port ${id} not usable for instance ${server.id}.`);
  if (port.dns_name && port.dns_name !== server.hostname) {
    throw refusal(
      400,
      `Port ${id} not usable for instance ${server.id}. Value ${port.dns_name} assigned to dns_name attribute does not match instance's hostname ${server.hostname}`,
    );
  }
  return port;
}

function binding(db: NovaState, host: string): { device_owner: string; "binding:host_id": string } {
  return { device_owner: `compute:${zoneOf(db, host)}`, "binding:host_id": host };
}

/** The groups go only on a port that Nova makes. */
export function plug(call: Call, serverId: string, host: string, nic: NicRequest, groups: string[] = []): Port {
  const server = change(call.db, serverId, {});
  const port = nic.port ? readyMadePort(call, server, nic.port) : newPort(call, server, nic, groups);
  if (!nic.port) change(call.db, serverId, { own_ports: [...server.own_ports, port.id] });
  if (nic.tag) change(call.db, serverId, { port_tags: { ...server.port_tags, [port.id]: nic.tag } });
  return updatePort(elevated(neutronOf(call)), port, {
    device_id: server.id,
    dns_name: server.hostname,
    ...binding(call.db, host),
  });
}

export function unplug(call: Call, serverId: string, port: Port): void {
  const neutron = elevated(neutronOf(call));
  const { own_ports, port_tags } = change(call.db, serverId, {});
  const { [port.id]: _, ...otherTags } = port_tags;
  change(call.db, serverId, { port_tags: otherTags });
  if (own_ports.includes(port.id)) deletePort(neutron, port);
  else updatePort(neutron, port, { device_id: "", device_owner: "", dns_name: "", "binding:host_id": "" });
}

/** Binds the server's ports to a host, or to none. */
export function bindPorts(call: Call, server: Server, host: string): void {
  const changes = host ? binding(call.db, host) : { "binding:host_id": "" };
  for (const port of portsOf(call.db, server)) updatePort(elevated(neutronOf(call)), port, changes);
}
