// Where NICs and networks are looked up: Neutron, or else Nova alone.
import type * as v from "valibot";
import type { Cloud } from "../../../../cloud/cloud.ts";
import { ApiError, CloudError, unlessHidden } from "../../../../cloud/errors.ts";
import type { Collection } from "../../../../cloud/rest/collection.ts";
import { maybeText, row } from "../../../../cloud/rest/shapes.ts";
import { canonicalMac, ipVersionOf } from "../../../../kit/addresses.ts";
import { findOne, onlyMatch, sample } from "../../../../kit/search.ts";
import { networks, type Port, ports } from "../../../network/api.ts";
import type { Server } from "../../api.ts";
import { portsOf } from "../../server-interfaces.ts";
import { holds, type Nic, type NicRequest, pinsOf } from "./matching.ts";

export interface LiveNic extends Nic {
  readonly row?: Port;
}

const tenantNetwork = row({ label: maybeText });

/** Nova dropped this proxy at microversion 2.36. */
const tenantNetworks: Collection<v.InferOutput<typeof tenantNetwork>> = {
  name: "network",
  service: "compute",
  path: ["os-tenant-networks"],
  listEnvelope: "networks",
  shape: tenantNetwork,
  microversion: "2.1",
};

export async function hasNeutron({ connection, region }: Cloud): Promise<boolean> {
  return !connection.env.OS_NOVA_NETWORK && (await connection.offers("network", region));
}

const WITHOUT_NEUTRON = "the cloud has no network service, or OS_NOVA_NETWORK is set";

/** `undefined` where the cloud withholds them. */
async function novaNetworks(cloud: Cloud): Promise<{ id: string; name: string | undefined }[] | undefined> {
  try {
    return (await cloud.list(tenantNetworks)).map(({ id, label }) => ({ id, name: label ?? undefined }));
  } catch (error) {
    if (error instanceof ApiError && [401, 403, 404].includes(error.status)) return undefined;
    throw error;
  }
}

async function resolveByNova(cloud: Cloud, wish: NicRequest): Promise<NicRequest> {
  const { port, uuid, name } = wish;
  if (port) throw new CloudError(`The port ${port} cannot be resolved: ${WITHOUT_NEUTRON}. Give network.uuid instead.`);
  if (pinsOf(wish).length > 1) throw new CloudError(`A NIC takes only one fixed address when ${WITHOUT_NEUTRON}.`);
  const all = await novaNetworks(cloud);
  if (!all && uuid) return wish;
  if (!all) {
    const reason = `${WITHOUT_NEUTRON}, and Nova does not list networks`;
    throw new CloudError(
      `The network ${JSON.stringify(name)} cannot be resolved: ${reason}. Give network.uuid instead.`,
    );
  }
  const matches = all.filter((network) => (uuid ? network.id === uuid : network.name === name));
  const network = await onlyMatch("network", matches, uuid ? { uuid } : { name }, async () => all);
  return { ...wish, uuid: network.id, name: network.name };
}

/** Fills in the network of a block: from the port first, then the id, then the name. */
export async function resolve(cloud: Cloud, wish: NicRequest): Promise<NicRequest> {
  if (!(await hasNeutron(cloud))) return resolveByNova(cloud, wish);
  const { port: id, uuid, name = "" } = wish;
  if (id) {
    const found = await cloud.get(ports, id);
    const port = await onlyMatch("port", found ? [found] : [], { id }, sample(cloud, ports));
    const { addresses } = nicOf(port, undefined);
    const missing = pinsOf(wish).find((address) => !holds(addresses, address));
    if (missing) throw new CloudError(`The port ${id} does not have the address ${missing}. Set it on the port.`);
    return { ...wish, uuid: port.network_id };
  }
  if (!uuid) return { ...wish, uuid: (await findOne(cloud, networks, { name })).id };
  const network = await cloud.get(networks, uuid);
  await onlyMatch("network", network ? [network] : [], { uuid }, sample(cloud, networks));
  return wish;
}

function nicOf(row: Port, name: string | undefined): LiveNic {
  const addresses = row.fixed_ips.map((ip) => ip.ip_address);
  return { port: row.id, uuid: row.network_id, name, mac: row.mac_address, addresses, row };
}

/** Where the cloud tells no MACs, a network's nth IPv4 and nth IPv6 address are taken for one NIC. */
function nicsInAddresses({ addresses }: Server): Nic[] {
  return Object.entries(addresses).flatMap(([name, entries]) => {
    const nics = new Map<string | number, Nic>();
    const counts = { 4: 0, 6: 0 };
    for (const { addr, "OS-EXT-IPS:type": type, "OS-EXT-IPS-MAC:mac_addr": mac } of entries) {
      if (type === "floating") continue;
      const key = mac || counts[ipVersionOf(addr) ?? 4]++;
      const earlier = nics.get(key)?.addresses ?? [];
      nics.set(key, { port: undefined, uuid: undefined, name, mac: mac || undefined, addresses: [...earlier, addr] });
    }
    return [...nics.values()];
  });
}

/** Every NIC of a server, in Nova's order, which is that of their attachment. */
export async function nicsOf(cloud: Cloud, server: Server): Promise<LiveNic[]> {
  const listed = nicsInAddresses(server);
  const load = (): Promise<Port[] | undefined> => unlessHidden(portsOf(cloud, server.id));
  const rows = (await hasNeutron(cloud)) ? await cloud.untilNextWrite(`the ports of ${server.id}`, load) : undefined;
  // A policy that hides ports leaves the list empty, while Nova still shows their addresses.
  if (!rows || (rows.length === 0 && listed.length > 0)) {
    const all = (listed.length > 0 && (await novaNetworks(cloud))) || [];
    return listed.map((nic) => {
      const [network, namesake] = all.filter(({ name }) => name === nic.name);
      return { ...nic, uuid: namesake ? undefined : network?.id };
    });
  }
  const ids = [...new Set(rows.map((port) => port.network_id))];
  const names = new Map(await Promise.all(ids.map(async (id) => [id, await cloud.nameOf(networks, id)] as const)));
  const nics = rows.map((port) => {
    const nic = nicOf(port, undefined);
    const index = listed.findIndex(({ mac, addresses }) =>
      mac ? canonicalMac(mac) === canonicalMac(port.mac_address) : addresses.some((each) => holds(nic.addresses, each)),
    );
    const name = names.get(port.network_id) ?? listed[index]?.name;
    return { nic: { ...nic, name }, id: port.id, place: index < 0 ? listed.length : index };
  });
  return nics.sort((a, b) => a.place - b.place || a.id.localeCompare(b.id)).map(({ nic }) => nic);
}
