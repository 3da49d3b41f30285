// Turns a link into a reference to a resource, else to a data source, else into plain text.

import { unlessHidden } from "../cloud/errors.ts";
import type { Collection } from "../cloud/rest/collection.ts";
import { type Expression, reference } from "../hcl/index.ts";
import { readData } from "../lifecycle/read.ts";
import { mapValues, type Values } from "../schema/values.ts";
import { serverGroups, servers } from "../services/compute/api.ts";
import { keypairs } from "../services/compute/key-pair-api.ts";
import { images } from "../services/image/api.ts";
import { dataSources } from "../services/index.ts";
import { listeners, loadBalancers, pools } from "../services/load-balancer/api.ts";
import { networks, type Port, ports, routers, securityGroups, subnets } from "../services/network/api.ts";
import { shareNetworks, shares } from "../services/share/api.ts";
import { volumes } from "../services/volume/api.ts";
import { Link } from "./link.ts";
import { type Named, Names } from "./names.ts";
import type { Project } from "./project.ts";

/** The data source of each kind, and its argument for an id if it has one. */
const LOOKUPS: readonly (readonly [Collection, string, string?])[] = [
  [networks, "openstack_networking_network_v2", "network_id"],
  [subnets, "openstack_networking_subnet_v2", "subnet_id"],
  [routers, "openstack_networking_router_v2", "router_id"],
  [ports, "openstack_networking_port_v2", "port_id"],
  [securityGroups, "openstack_networking_secgroup_v2", "secgroup_id"],
  [images, "openstack_images_image_v2"],
  [keypairs, "openstack_compute_keypair_v2"],
  [serverGroups, "openstack_compute_servergroup_v2"],
  [volumes, "openstack_blockstorage_volume_v3"],
  [loadBalancers, "openstack_lb_loadbalancer_v2", "loadbalancer_id"],
  [listeners, "openstack_lb_listener_v2", "listener_id"],
  [pools, "openstack_lb_pool_v2", "pool_id"],
  [shares, "openstack_sharedfilesystem_share_v2"],
  [shareNetworks, "openstack_sharedfilesystem_sharenetwork_v2"],
];

type Filter = Readonly<Record<string, string | Link>>;

export interface Source {
  readonly type: string;
  readonly name: string;
  readonly label: string;
  readonly filter: Readonly<Record<string, Expression>>;
  readonly state: Values;
}

export class Linker {
  readonly sources: Source[] = [];
  readonly #project: Project;
  readonly #adopted: ReadonlyMap<string, Named>;
  readonly #looked = new Map<string, Source | undefined>();
  readonly #names = new Names();

  constructor(project: Project, objects: readonly Named[]) {
    this.#project = project;
    this.#adopted = new Map(objects.map((object) => [`${object.kind.name} ${object.row.id}`, object]));
  }

  /** The address of the link's object, if that is adopted. */
  addressOf({ kind, id }: Link): string | undefined {
    const object = this.#adopted.get(`${kind} ${id}`);
    return object && `${object.kind.type}.${object.name}`;
  }

  async resolve(link: Link): Promise<Expression> {
    const address = this.addressOf(link);
    if (address) return reference(address, link.attribute);
    const balancer =
      link.kind === ports.name && !this.#project.isHandMade(link.id) && this.#project.balancerOf(link.id);
    const balancerAddress = balancer && this.addressOf(new Link(loadBalancers.name, balancer));
    if (balancerAddress) return reference(balancerAddress, "vip_port_id");
    const key = `${link.kind} ${link.id}`;
    if (!this.#looked.has(key)) this.#looked.set(key, await this.#lookUp(link));
    const source = this.#looked.get(key);
    return source?.state[link.attribute] === link.literal
      ? reference("data", source.type, source.name, link.attribute)
      : link.literal;
  }

  /** Tries each filter as the engine will, and keeps the first that finds this object and no other. */
  async #lookUp({ kind, id }: Link): Promise<Source | undefined> {
    const [collection, type = "", idArgument] = LOOKUPS.find(([{ name }]) => name === kind) ?? [];
    const definition = dataSources.get(type);
    const project = this.#project;
    if (!collection || !definition || !(await project.account.connection.offers(collection.service))) return undefined;
    const row = project.get(collection, id) ?? (await unlessHidden(project.begin().fetch(collection, id)));
    if (!row) return undefined;
    const port = collection === ports ? project.get(ports, id) : undefined;
    const server = project.get(servers, port?.device_id);
    const label = String(row.name || server?.name || kind);
    const filters: Filter[] = [
      ...(row.name ? [{ name: label }] : []),
      // A server names its ready-made ports, so finding one through the server would be a cycle.
      ...(port && server && !project.isHandMade(id) ? [this.#serverPort(port, server.id)] : []),
      ...(idArgument ? [{ [idArgument]: id }] : []),
    ];
    for (const filter of filters) {
      const literals = mapValues(filter, (value) => (value instanceof Link ? value.literal : value));
      const config = mapValues(definition.fields, ({ spec }, name) => literals[name] ?? spec.default ?? null);
      const { state } = await readData(definition, project.account, config);
      if (state?.id !== id) continue;
      const resolved: Record<string, Expression> = {};
      for (const [name, value] of Object.entries(filter)) {
        resolved[name] = value instanceof Link ? await this.resolve(value) : value;
      }
      const source = { type, name: this.#names.take(type, label), label, filter: resolved, state };
      this.sources.push(source);
      return source;
    }
    return undefined;
  }

  /** A port that Nova made is found through its server, so that a rebuilt server's is found too. */
  #serverPort({ network_id }: Port, serverId: string): Filter {
    const device_id = new Link(servers.name, serverId);
    const alone = this.#project.portsOf(serverId).length === 1;
    return alone ? { device_id } : { device_id, network_id: new Link(networks.name, network_id) };
  }
}
