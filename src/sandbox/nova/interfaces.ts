import type { Json } from "../core/json.ts";
import type { Network, Port } from "../neutron/rows.ts";
import { type Call, from, type Routes, requireVersion } from "./call.ts";
import * as check from "./checks.ts";
import { refusal, restated } from "./errors.ts";
import { findServer, serverReadyTo } from "./lifecycle.ts";
import { checkNic, defaultNics, plug, portsOf, requirePortQuota, unplug } from "./nics.ts";

const STATES = "active paused stopped";

const attachment = check.shape(
  {},
  {
    net_id: check.uuid,
    port_id: check.uuid,
    fixed_ips: check.list(check.shape({ ip_address: check.address }, {}), 1),
    tag: check.since(49, check.tag),
  },
);

function view(call: Call, port: Port): Json {
  return {
    port_id: port.id,
    net_id: port.network_id,
    mac_addr: port.mac_address,
    port_state: port.status,
    fixed_ips: port.fixed_ips,
    ...from(call, 70, { tag: findServer(call).port_tags[port.id] ?? null }),
  };
}

function attachedPort(call: Call): Port {
  const port = portsOf(call.db, findServer(call)).find(({ id }) => id === call.item);
  if (!port) throw refusal(404, `Instance ${call.id} does not have a port with id ${call.item}`);
  return port;
}

function tenantNetwork({ id, name }: Network): Json {
  return { id, label: name, cidr: "None" };
}

export const interfaces: Routes = {
  "GET /servers/:id/os-interface": (call) => ({
    interfaceAttachments: portsOf(call.db, findServer(call)).map((port) => view(call, port)),
  }),
  "GET /servers/:id/os-interface/:item": (call) => ({ interfaceAttachment: view(call, attachedPort(call)) }),
  "POST /servers/:id/os-interface"(call) {
    const body = check.shape({}, { interfaceAttachment: attachment })(call.body, "body", call.version);
    const { net_id, port_id, fixed_ips, tag } = body.interfaceAttachment ?? {};
    if (net_id && port_id) throw refusal(400, "Must not input both network_id and port_id");
    if (fixed_ips && !net_id) throw refusal(400, "Must input network_id when request IP address");
    const server = serverReadyTo(call, "attach_interface", STATES);
    const named = { uuid: net_id, port: port_id, fixed_ip: fixed_ips?.[0]?.ip_address };
    const [nic] = net_id || port_id ? [named] : defaultNics(call, server.project_id, 400);
    if (!nic)
      throw refusal(
        400,
        `No specific network was requested and none are available for project '${server.project_id}'.`,
      );
    // An unknown network is only noticed on the compute host, so the API does not report the original error.
    checkNic(call, nic, port_id ? 404 : 500);
    requirePortQuota(call, server.project_id, [nic]);
    return { interfaceAttachment: view(call, plug(call, server.id, server.host ?? "", { ...nic, tag })) };
  },
  "DELETE /servers/:id/os-interface/:item"(call) {
    serverReadyTo(call, "detach_interface", STATES);
    const { id } = attachedPort(call);
    call.db.store.later(() => {
      const port = call.db.network.ports.rows.get(id);
      if (port?.device_id === call.id && call.db.servers.get(call.id)) unplug(call, call.id, port);
    });
    return 202;
  },
  "GET /os-tenant-networks"(call) {
    requireVersion(call, 1, 35);
    const { db, caller } = call;
    const visible = db.network.networks.rows.all().filter((network) => db.network.networks.visible(caller, network));
    return { networks: visible.map(tenantNetwork) };
  },
  "GET /os-tenant-networks/:id"(call) {
    requireVersion(call, 1, 35);
    const find = (): Network => call.db.network.networks.find(call.id, call.caller);
    return { network: tenantNetwork(restated(404, find, "Network not found")) };
  },
};
