// A share network gets its server with its first share, and keeps it until the share network is deleted.
import { randomUUID } from "node:crypto";
import { createPort, deletePort } from "../neutron/port-operations.ts";
import type { Port } from "../neutron/rows.ts";
import { type Context, elevated } from "../neutron/state.ts";
import type { Call } from "./call.ts";
import type { ShareNetwork } from "./state.ts";

const neutronOf = ({ db, caller }: Call): Context => elevated({ db: db.network, caller });

function deletePorts(call: Call, serverId: string): void {
  for (const port of call.db.network.ports.rows.by("device_id", serverId)) deletePort(neutronOf(call), port);
}

/** Creates both ports or neither. This runs after the request, so no transaction would undo the first port. */
function createPorts(call: Call, serverId: string, requested: Parameters<typeof createPort>[1]): Port[] {
  const device = { device_id: serverId, device_owner: "manila:share" };
  try {
    return [0, 1].map((index) =>
      createPort(neutronOf(call), { ...requested, ...device, name: `${serverId}_${index}` }),
    );
  } catch (error) {
    deletePorts(call, serverId);
    throw error;
  }
}

/** Gives the share network a server if it has none. Throws Neutron's error if the ports cannot be made. */
export function provideServer(call: Call, shareNetwork: ShareNetwork): ShareNetwork {
  if (shareNetwork.share_server_id) return shareNetwork;
  const { networks, subnets, segments } = call.db.network;
  const network = networks.find(shareNetwork.neutron_net_id ?? "");
  const { id: subnet_id, cidr, ip_version } = subnets.find(shareNetwork.neutron_subnet_id ?? "");
  const share_server_id = randomUUID();
  const ports = createPorts(call, share_server_id, {
    project_id: shareNetwork.project_id,
    network_id: network.id,
    fixed_ips: [{ subnet_id }],
    admin_state_up: !network["router:external"],
  });
  const { network_type, segmentation_id } = segments.rows.first("network_id", network.id) ?? {};
  const addresses = ports.flatMap((port) => port.fixed_ips.map((ip) => ip.ip_address));
  const details = { network_type, segmentation_id, cidr, ip_version };
  return call.db.shareNetworks.update(shareNetwork.id, { ...details, share_server_id, addresses });
}

/** The ports outlive the share network for a moment. */
export function removeServer(call: Call, { share_server_id }: ShareNetwork): void {
  if (share_server_id) call.db.store.later(() => deletePorts(call, share_server_id), { isCleanUp: true });
}
