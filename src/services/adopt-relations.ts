// How the listed objects of different services relate to each other. The services' export rules ask this.

import type { Collection, Row } from "../cloud/rest/collection.ts";
import { addressNumber, canonicalAddress } from "../kit/addresses.ts";
import type { Resource, ResourceDefinition } from "../schema/definition.ts";
import { type ExportRule, type Inventory, Link, type LookupRule } from "../schema/export-rule.ts";
import type { Values } from "../schema/values.ts";
import { type Server, servers } from "./compute/api.ts";
import { loadBalancers, members } from "./load-balancer/api.ts";
import {
  floatingIps,
  isRouterInterface,
  type Port,
  ports,
  routers,
  securityGroupRules,
  securityGroups,
  subnets,
} from "./network/api.ts";
import { port as portResource } from "./network/port/index.ts";
import { accessRules } from "./share/api.ts";

export type Rule<R extends Row = Row> = ExportRule<Relations, R>;
export type Lookup = LookupRule<Relations>;

type Options<R extends Row> = Omit<Rule<R>, "definition" | "name"> & { readonly name?: string };

/** A type's rule. Its name defaults to its collection's, or else to the type's own words. */
export function ruleFor<R extends Row = Row>(
  { definition }: { readonly definition: ResourceDefinition; readonly collection?: Collection<R> },
  options: Options<NoInfer<R>>,
): Rule {
  const words = definition.type.replace(/^openstack_|_v\d$/g, "").replaceAll("_", " ");
  return { definition, name: definition.collection?.name ?? words, ...options };
}

/** The rules of types that only an administrator manages, and that need nothing more. */
export const adminRules = (file: string, ...resources: readonly Resource[]): Rule[] =>
  resources.map(({ definition }) => ruleFor({ definition }, { file, scope: "admin" }));

/** Every limit is written, since 0 is one and the defaults may change. */
export function quotaRule({ definition }: Resource): Rule {
  const limits = (state: Values): Values =>
    Object.fromEntries(
      Object.entries(state).filter(
        ([name, value]) => typeof value === "number" && !definition.fields[name]?.spec.deprecated,
      ),
    );
  return ruleFor(
    { definition },
    { file: "quotas", scope: "admin, by project", overrideArguments: (_row, state) => limits(state) },
  );
}

export const gigabytes = ({ size }: Row): number => Number(size) * 2 ** 30;

function append<T>(index: Map<string, T[]>, key: string, value: T): void {
  const values = index.get(key) ?? [];
  values.push(value);
  index.set(key, values);
}

export class Relations implements Inventory {
  readonly userId: string;
  readonly projectId: string;
  readonly get: Inventory["get"];
  readonly all: Inventory["all"];
  /** The volumes that servers boot from, by id. The servers' imports fill it. */
  readonly bootVolumes = new Map<string, "made by Nova" | "made by a user">();
  readonly #referenced = new Set<string>();
  readonly #subnetsOfNetwork = new Map<string, Link[]>();
  readonly #interfacesOf = new Map<string, Link[]>();
  readonly #portsOfDevice = new Map<string, Port[]>();
  readonly #groupsNamed = new Map<string, string[]>();
  readonly #balancerOfPort = new Map<string, string>();

  constructor(inventory: Inventory) {
    this.userId = inventory.userId;
    this.projectId = inventory.projectId;
    this.get = inventory.get.bind(inventory);
    this.all = inventory.all.bind(inventory);
    this.#noteReferenced(this.all(members).map(({ address }) => address));
    this.#noteReferenced(this.all(accessRules).map(({ access_to }) => access_to));
    for (const { port_id, fixed_ip_address } of this.all(floatingIps)) {
      // An association names the fixed address only if its port has several.
      if (this.ipv4Count(port_id) !== 1) this.#noteReferenced([fixed_ip_address]);
    }
    for (const { id, name } of this.all(securityGroups)) append(this.#groupsNamed, name ?? "", id);
    for (const { id, vip_port_id } of this.all(loadBalancers)) this.#balancerOfPort.set(vip_port_id ?? "", id);
    for (const { routes } of this.all(routers)) this.#noteReferenced(routes.map(({ nexthop }) => nexthop));
    for (const rule of this.all(securityGroupRules)) this.#noteReferenced([rule.remote_ip_prefix]);
    for (const subnet of this.all(subnets)) {
      append(this.#subnetsOfNetwork, subnet.network_id, new Link(subnets.name, subnet.id));
      this.#noteReferenced([...subnet.host_routes.map(({ nexthop }) => nexthop), subnet.dns_nameservers].flat());
    }
    for (const port of this.all(ports)) {
      this.#noteReferenced(port.allowed_address_pairs.map(({ ip_address }) => ip_address));
      append(this.#portsOfDevice, port.device_id ?? "", port);
      if (!isRouterInterface(port)) continue;
      const keys = [port.device_id ?? "", ...port.fixed_ips.map(({ subnet_id }) => subnet_id)];
      for (const key of keys) append(this.#interfacesOf, key, new Link("router interface", port.id));
    }
  }

  /** Notes addresses that some object points to. */
  #noteReferenced(addresses: readonly unknown[]): void {
    for (const address of addresses) {
      if (typeof address === "string") this.#referenced.add(canonicalAddress(address.replace(/\/(32|128)$/, "")));
    }
  }

  /** An address is written only if something points to it, or the cloud cannot have picked it. */
  addressToWrite(address: string, subnetId: unknown): string | undefined {
    const at = addressNumber(address);
    const ranges = this.get(subnets, subnetId)?.allocation_pools;
    const pooled = ranges?.some(({ start, end }) => addressNumber(start) <= at && at <= addressNumber(end)) ?? true;
    return pooled && !this.#referenced.has(canonicalAddress(address)) ? undefined : address;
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

  /** The `vip_port_id` of the load balancer that has this port. */
  vipPortOf(portId: string): Link | undefined {
    const id = this.balancerOf(portId);
    return id === undefined ? undefined : new Link(loadBalancers.name, id, "vip_port_id");
  }

  serverOf(portId: string): Server | undefined {
    return this.get(servers, this.get(ports, portId)?.device_id);
  }

  ipv4Count(portId: unknown): number | undefined {
    return this.get(ports, portId)?.fixed_ips.filter(({ ip_address }) => !ip_address.includes(":")).length;
  }

  /** Octavia names the group that it makes after the load balancer's id. */
  isOctaviaGroup({ name }: Row): boolean {
    return this.get(loadBalancers, /^lb-(.+)$/.exec(String(name))?.[1]) !== undefined;
  }

  /** The name of one of the project's groups, unless another has it too. */
  uniqueGroupName(id: string): string | undefined {
    const name = this.get(securityGroups, id)?.name;
    return name && this.#groupsNamed.get(name)?.length === 1 ? name : undefined;
  }

  isOnlyDefaultGroup(ids: readonly string[]): boolean {
    return ids.length === 1 && this.get(securityGroups, ids[0])?.name === "default";
  }

  isUserMade(portId: unknown): boolean {
    const port = this.get(ports, portId);
    return port !== undefined && !this.makerOf(port);
  }

  /** The service that made a port, or `undefined` if a user did. */
  makerOf(port: Port): string | undefined {
    const owner = port.device_owner ?? "";
    if (isRouterInterface(port)) {
      const [only, ...others] = port.fixed_ips;
      const gateway = this.get(subnets, only?.subnet_id)?.gateway_ip;
      return !port.name && others.length === 0 && gateway === only?.ip_address ? "Neutron" : undefined;
    }
    const manager = portResource.definition.managedBy?.({ id: port.id, values: {}, row: port });
    // Octavia also marks as its own a port that a user made and then gave to a load balancer.
    if (manager && manager !== "Octavia") return manager;
    if (/^(octavia|ovn)-lb-/.test(port.name ?? "") || (/octavia|ovn-lb/i.test(owner) && !this.balancerOf(port.id))) {
      return "Octavia";
    }
    // Nova gives its ports no name, and makes them after the server. It deletes them with the server even if edited.
    const older = Date.parse(String(port.created_at)) < Date.parse(this.get(servers, port.device_id)?.created ?? "");
    return owner.startsWith("compute:") && !port.name && !older ? "Nova" : undefined;
  }
}
