import { under } from "../../cloud/rest/collection.ts";
import { canonicalAddress, ipAddress } from "../../kit/addresses.ts";
import { listedOnce, listedRow } from "../../kit/rest-listing.ts";
import { splitId } from "../../kit/two-part-id.ts";
import { resource } from "../../schema/definition.ts";
import { ref } from "../../schema/field.ts";
import type { UsageOp, Use } from "../../schema/usage.ts";
import { textOf } from "../../schema/values.ts";
import { networks, ports } from "../network/api.ts";
import { quotas } from "../network/usage.ts";
import { serverInterfaces, servers } from "./api.ts";
import { isNovasPort } from "./server/usage.ts";
import { attachInterface, detachInterface } from "./server-interfaces.ts";

const ID_FORMAT = "<instance id>/<port id>";

async function countPort(op: UsageOp): Promise<Use[]> {
  const { port_id } = op.values;
  const isMade = op.event === "create" ? port_id === undefined : await isNovasPort(op, String(port_id));
  return isMade ? [{ quota: quotas.port, amount: 1, id: textOf(port_id) }] : [];
}

export const interfaceAttach = resource("openstack_compute_interface_attach_v2", {
  doc: "Attaches a NIC to a server, beside those of its `network` blocks.",
  usage: [{ count: countPort }],
  fields: {
    instance_id: ref(servers, "The server.").required().forceNew(),
    port_id: ref(ports, "A ready-made port, which outlives the attachment.").auto().forceNew().conflicts("network_id"),
    network_id: ref(networks, "A network on which Nova makes a port, with the project's default security group.")
      .auto()
      .forceNew(),
    fixed_ip: ipAddress("The address of the port that Nova makes.").auto().forceNew().conflicts("port_id"),
  },
  timeouts: { create: "10m", delete: "10m" },
  identity: { format: ID_FORMAT, of: (id, want) => `${want.instance_id}/${id}` },
  keys: {
    by: [
      ["instance_id", "port_id"],
      ["instance_id", "network_id", "fixed_ip"],
    ],
  },
  // Nova does not tell these NICs from those of a server's `network` blocks, so both are listed.
  async *list(op) {
    for (const port of await listedOnce(op, ports)) {
      const { id: port_id, device_id: instance_id, device_owner, network_id, fixed_ips } = port;
      if (!instance_id || !device_owner?.startsWith("compute:")) continue;
      const values = { instance_id, port_id, network_id, fixed_ip: fixed_ips[0]?.ip_address ?? null };
      yield { ...listedRow(ports, port, values), id: `${instance_id}/${port_id}` };
    }
  },
  plan(draft) {
    const { port_id, network_id } = draft.config;
    if (!draft.prior && !port_id && !network_id) draft.refuse("port_id", "or network_id is required");
  },
  async create({ cloud, want: { instance_id, port_id, network_id, fixed_ip } }) {
    const port = await attachInterface(cloud, instance_id, { port: port_id, network: network_id, address: fixed_ip });
    return `${instance_id}/${port}`;
  },
  async read({ cloud, id, known }) {
    const [server, port] = splitId(id, ID_FORMAT);
    const nic = await cloud.get(under(serverInterfaces, server), port);
    if (!nic) return undefined;
    const addresses = nic.fixed_ips.map((ip) => canonicalAddress(ip.ip_address));
    const fixed_ip = addresses.find((address) => address === canonicalAddress(known.fixed_ip ?? "")) ?? addresses[0];
    return { instance_id: server, port_id: port, network_id: nic.net_id, fixed_ip };
  },
  delete: ({ cloud, id }) => detachInterface(cloud, ...splitId(id, ID_FORMAT)),
});
