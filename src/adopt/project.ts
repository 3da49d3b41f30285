// How the project's objects relate to each other.

import type { Collection } from "../cloud/rest/collection.ts";
import { addressNumber, canonicalAddress } from "../kit/addresses.ts";
import { serverGroups, servers } from "../services/compute/api.ts";
import { l7Policies, listeners, loadBalancers, monitors, pools } from "../services/load-balancer/api.ts";
import {
  floatingIps,
  networks,
  type Port,
  ports,
  routers,
  securityGroupRules,
  securityGroups,
  subnets,
} from "../services/network/api.ts";
import { shareNetworks, shares } from "../services/share/api.ts";
import { volumes } from "../services/volume/api.ts";
import { Inventory, inParallel } from "./inventory.ts";
import { Link } from "./link.ts";

const COLLECTIONS: readonly Collection[] = [
  ...[networks, subnets, routers, ports, securityGroups, securityGroupRules, floatingIps],
  ...[servers, serverGroups, volumes, shareNetworks, shares],
  ...[loadBalancers, listeners, pools, monitors, l7Policies],
];

export const isRouterInterface = ({ device_owner }: Port): boolean =>
  /^network:(router_interface|ha_router_replicated_interface)/.test(device_owner ?? "");

function file<T>(index: Map<string, T[]>, key: string, value: T): void {
  const values = index.get(key) ?? [];
  values.push(value);
  index.set(key, values);
}

export class Project extends Inventory {
  /** The volumes that servers boot from, by id. */
  readonly bootVolumes = new Map<string, "made by Nova" | "ready-made">();
  readonly #mentioned = new Set<string>();
  readonly #subnetsOfNetwork = new Map<string, Link[]>();
  readonly #interfacesOf = new Map<string, Link[]>();
  readonly #portsOfDevice = new Map<string, Port[]>();
  readonly #groupsNamed = new Map<string, string[]>();
  readonly #balancerOfPort = new Map<string, string>();

  async load(): Promise<void> {
    await inParallel(COLLECTIONS, (collection) => this.list(collection));
    for (const { id, name } of this.all(securityGroups)) file(this.#groupsNamed, name ?? "", id);
    for (const { id, vip_port_id } of this.all(loadBalancers)) this.#balancerOfPort.set(vip_port_id ?? "", id);
    for (const { routes } of this.all(routers)) this.mention(routes.map(({ nexthop }) => nexthop));
    for (const rule of this.all(securityGroupRules)) this.mention([rule.remote_ip_prefix]);
    for (const subnet of this.all(subnets)) {
      file(this.#subnetsOfNetwork, subnet.network_id, new Link(subnets.name, subnet.id));
      this.mention([...subnet.host_routes.map(({ nexthop }) => nexthop), subnet.dns_nameservers].flat());
    }
    for (const port of this.all(ports)) {
      this.mention(port.allowed_address_pairs.map(({ ip_address }) => ip_address));
      file(this.#portsOfDevice, port.device_id ?? "", port);
      if (!isRouterInterface(port)) continue;
      const keys = [port.device_id ?? "", ...port.fixed_ips.map(({ subnet_id }) => subnet_id)];
      for (const key of keys) file(this.#interfacesOf, key, new Link("router interface", port.id));
    }
  }

  /** Notes addresses that some object points to. */
  mention(addresses: readonly unknown[]): void {
    for (const address of addresses) {
      if (typeof address === "string") this.#mentioned.add(canonicalAddress(address.replace(/\/(32|128)$/, "")));
    }
  }

  /** An address is written only if something points to it, or the cloud cannot have picked it. */
  pinned(address: string, subnetId: unknown): string | undefined {
    const at = addressNumber(address);
    const ranges = this.get(subnets, subnetId)?.allocation_pools;
    const pooled = ranges?.some(({ start, end }) => addressNumber(start) <= at && at <= addressNumber(end)) ?? true;
    return pooled && !this.#mentioned.has(canonicalAddress(address)) ? undefined : address;
  }

  subnetsOf(networkId: unknown): Link[] {
    return this.#subnetsOfNetwork.get(String(networkId)) ?? [];
  }

  /** The interfaces of a router, or on a subnet. */
  interfacesOf(id: unknown): Link[] {
    return this.#interfacesOf.get(String(id)) ?? [];
  }

  portsOf(deviceId: string): Port[] {
    return this.#portsOfDevice.get(deviceId) ?? [];
  }

  balancerOf(portId: string): string | undefined {
    return this.#balancerOfPort.get(portId);
  }

  /** The name of one of the project's groups, unless another has it too. */
  uniqueGroupName(id: string): string | undefined {
    const name = this.get(securityGroups, id)?.name;
    return name && this.#groupsNamed.get(name)?.length === 1 ? name : undefined;
  }

  isOnlyDefaultGroup(ids: readonly string[]): boolean {
    return ids.length === 1 && this.get(securityGroups, ids[0])?.name === "default";
  }

  isHandMade(portId: unknown): boolean {
    const port = this.get(ports, portId);
    return port !== undefined && !this.makerOf(port);
  }

  /** The service that made a port, unless a person did. */
  makerOf(port: Port): "Neutron" | "Nova" | "Octavia" | "Manila" | undefined {
    const owner = port.device_owner ?? "";
    if (isRouterInterface(port)) {
      const [only, ...others] = port.fixed_ips;
      const gateway = this.get(subnets, only?.subnet_id)?.gateway_ip;
      return !port.name && others.length === 0 && gateway === only?.ip_address ? "Neutron" : undefined;
    }
    if (owner.startsWith("network:")) return "Neutron";
    if (owner.startsWith("manila:")) return "Manila";
    if (/^(octavia|ovn)-lb-/.test(port.name ?? "") || (/octavia|ovn-lb/i.test(owner) && !this.balancerOf(port.id))) {
      return "Octavia";
    }
    // Nova gives its ports no name and makes them after the server. It deletes them with it, whatever they gained since.
    const older = Date.parse(String(port.created_at)) < Date.parse(this.get(servers, port.device_id)?.created ?? "");
    return owner.startsWith("compute:") && !port.name && !older ? "Nova" : undefined;
  }
}
