import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, CloudError } from "../../cloud/errors.ts";
import { releaseWhole, takeOverWhole } from "../../cloud/recovery/takeover.ts";
import { waitFor } from "../../cloud/rest/status.ts";
import { canonicalAddress, ipAddress, ipVersionOf } from "../../kit/addresses.ts";
import { findOne } from "../../kit/search.ts";
import { resource } from "../../schema/definition.ts";
import { bool, ref } from "../../schema/field.ts";
import { privateEntry } from "../../schema/private-state.ts";
import { NOT_READ } from "../../schema/values.ts";
import { floatingIps, ports } from "../network/api.ts";
import { associationOf, isUnrouted, onceRouted, unbindFloatingIp } from "../network/floating-ip-binding.ts";
import { servers } from "./api.ts";
import { portsOf } from "./server-interfaces.ts";

interface Target {
  readonly port_id: string;
  readonly fixed_ip_address: string;
}

const leadsTo = privateEntry("leads to", v.string());

function split(id: string): { address: string; server: string; fixedIp: string } {
  const [address = "", server = "", fixedIp = ""] = id.split("/");
  return { address, server, fixedIp };
}

/** The server's addresses that a floating IP could lead to, in the order of its NICs. */
async function targetsOf(cloud: Cloud, serverId: string, fixedIp: string | undefined): Promise<Target[]> {
  const listed = Object.values((await cloud.require(servers, serverId)).addresses).flat();
  const place = ({ fixed_ip_address }: Target): number => {
    const index = listed.findIndex(({ addr }) => addr === fixed_ip_address);
    return index < 0 ? listed.length : index;
  };
  const all = (await portsOf(cloud, serverId))
    .flatMap(({ id, fixed_ips }) => fixed_ips.map((ip) => ({ port_id: id, fixed_ip_address: ip.ip_address })))
    .filter((target) => ipVersionOf(target.fixed_ip_address) === 4)
    .sort((a, b) => place(a) - place(b));
  const targets = all.filter((target) => !fixedIp || target.fixed_ip_address === canonicalAddress(fixedIp));
  if (targets.length > 0) return targets;
  const others = all.length > 0 ? ` It has ${all.map((target) => target.fixed_ip_address).join(", ")}.` : "";
  throw new CloudError(`The server ${serverId} has no port with ${fixedIp ?? "an IPv4 address"}.${others}`);
}

/** Only Neutron can tell which network is routed, since the router may be another project's. */
async function bindToFirstRouted(cloud: Cloud, id: string, targets: readonly Target[]): Promise<void> {
  for (const target of targets) {
    try {
      return await cloud.update(floatingIps, id, { ...target });
    } catch (error) {
      if (!(error instanceof ApiError && isUnrouted(error)) || target === targets.at(-1)) throw error;
    }
  }
}

/** The floating IP, as long as it leads to this server. Elsewhere it is somebody else's association. */
async function findBinding(cloud: Cloud, id: string): Promise<(Target & { id: string }) | undefined> {
  const { address, server } = split(id);
  const rows = await cloud.list(floatingIps, { floating_ip_address: address });
  for (const { id: rowId, floating_ip_address, port_id, fixed_ip_address } of rows) {
    if (floating_ip_address !== address || !port_id || !fixed_ip_address) continue;
    if ((await cloud.get(ports, port_id))?.device_id === server) return { id: rowId, port_id, fixed_ip_address };
  }
  return undefined;
}

export const floatingIpAssociate = resource("openstack_compute_floatingip_associate_v2", {
  doc: "Leads an existing floating IP to a server.",
  fields: {
    floating_ip: ipAddress("The floating address.").required().forceNew(),
    instance_id: ref(servers, "The server.").required().forceNew(),
    fixed_ip: ipAddress(
      "Which of the server's addresses it leads to. By default, the first from which the external network can be reached.",
    ).forceNew(),
    wait_until_associated: bool("Waits until Nova lists the address among the server's.").providerOnly(),
  },
  timeouts: { create: "10m" },
  identity: {
    format: "<floating IP>/<instance id>/<fixed IP, or nothing>",
    parse(text) {
      const { address, server, fixedIp } = split(text);
      const wellFormed = ipVersionOf(address) && server && text.split("/").length <= 3;
      return wellFormed ? { id: `${address}/${server}/${fixedIp}` } : undefined;
    },
  },
  list: { none: "It describes a floating IP's association, which openstack_networking_floatingip_associate_v2 lists." },
  keys: { by: [] },
  plan(draft) {
    // An import id need not name the address that the configuration does.
    const { fixed_ip } = draft.config;
    if (fixed_ip !== undefined && fixed_ip === leadsTo.get(draft.privateState)) draft.keep("fixed_ip");
  },
  async create(op) {
    const { cloud } = op;
    const { floating_ip, instance_id, fixed_ip } = op.want;
    const { id } = await findOne(cloud, floatingIps, { floating_ip_address: floating_ip });
    const targets = await targetsOf(cloud, instance_id, fixed_ip);
    await takeOverWhole(op, associationOf(floating_ip), () =>
      onceRouted(cloud, () => bindToFirstRouted(cloud, id, targets)),
    );
    return `${floating_ip}/${instance_id}/${fixed_ip ?? ""}`;
  },
  async finish({ cloud, want }) {
    if (!want.wait_until_associated) return;
    await waitFor(cloud, servers, want.instance_id, ({ addresses }) =>
      Object.values(addresses).some((entries) => entries.some(({ addr }) => addr === want.floating_ip)),
    );
  },
  async read({ cloud, id, privateState }) {
    const { address, server, fixedIp } = split(id);
    const binding = await findBinding(cloud, id);
    if (!binding) return undefined;
    leadsTo.set(privateState, binding.fixed_ip_address);
    const fixed_ip = fixedIp && binding.fixed_ip_address;
    return { floating_ip: address, instance_id: server, fixed_ip, wait_until_associated: NOT_READ };
  },
  delete: (op) =>
    releaseWhole(op, associationOf(split(op.id).address), async () => {
      const binding = await findBinding(op.cloud, op.id);
      if (binding) await unbindFloatingIp(op.cloud, binding.id, binding.port_id);
    }),
});
