// Works out from the provider's states how networks, routers, VPNs, servers, volumes and load balancers are connected.
import { groupBy } from "../group-by.ts";
import { isRecord, type Value, type Values } from "../schema/values.ts";

export interface Drawable {
  type: string;
  label: string;
  state: Values;
}

interface Named {
  id: string;
  name: string;
}

export interface Network extends Named {
  external: boolean;
  cidrs: string[];
}

export interface Router extends Named {
  gateway: string;
  addresses: string[];
  networks: string[];
}

export interface Host extends Named {
  /** `tag` is that of a trunk's subport, such as "vlan 101". */
  connections: { network: string; address: string; port: string; tag?: string }[];
  volumes: string[];
  floatingIps: string[];
}

export interface Balancer extends Host {
  listeners: { name: string; members: { endpoint: string; server?: Host }[] }[];
}

export interface Vpn extends Named {
  router: string;
  peers: string[];
}

export interface Topology {
  vpns: Vpn[];
  /** Those that no server has. */
  spareVolumes: string[];
  networks: Network[];
  routers: Router[];
  servers: Host[];
  balancers: Balancer[];
}

type OfType = (type: string) => Values[];

const text = (value: Value | undefined): string => (value && typeof value !== "object" ? String(value) : "");
const list = (value: Value | undefined): Value[] => (Array.isArray(value) ? value : []);
const records = (value: Value | undefined): Values[] => list(value).filter(isRecord);
const named = (state: Values): Named => ({ id: text(state.id), name: text(state.name) });
const only = <T>(items: T[]): T | undefined => (new Set(items).size === 1 ? items[0] : undefined);

const volumeLabel = ({ name, size }: Values): string => `${text(name)}, ${text(size)} GB`;
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** Finds items by a key. An unset key finds nothing. */
function finder<T>(items: readonly T[], keyOf: (item: T) => Value | undefined): (key: Value | undefined) => T[] {
  const groups = groupBy(items, (item) => text(keyOf(item)));
  groups.delete("");
  return (key) => groups.get(text(key)) ?? [];
}

class States {
  readonly #ofType: OfType;
  readonly #finders = new Map<string, (key: Value | undefined) => Values[]>();

  constructor(objects: readonly Drawable[]) {
    const states = objects
      .map(({ type, label, state }) => ({
        ...state,
        type,
        name: text(state.name) || label,
        server: records(state.attachment)[0]?.instance_id ?? null,
      }))
      .sort((a, b) => byName(a.name, b.name));
    const find = finder<Values>(states, ({ type }) => type);
    this.#ofType = (type) => [...find(`openstack_${type}_v2`), ...find(`openstack_${type}_v3`)];
  }

  all(type: string): Values[] {
    return this.#ofType(type);
  }

  where(type: string, field: string, value: Value | undefined): Values[] {
    const find = this.#finders.get(`${type}.${field}`) ?? finder(this.all(type), (state) => state[field]);
    this.#finders.set(`${type}.${field}`, find);
    return find(value);
  }

  networkOf(type: "subnet" | "port", id: Value | undefined): string {
    return text(this.where(`networking_${type}`, "id", id)[0]?.network_id);
  }
}

function routerOf(state: Values, states: States): Router {
  return {
    ...named(state),
    gateway: text(state.external_network_id),
    addresses: records(state.external_fixed_ip).map(({ ip_address }) => text(ip_address)),
    networks: states
      .where("networking_router_interface", "router_id", state.id)
      .map(({ subnet_id, port_id }) => states.networkOf("subnet", subnet_id) || states.networkOf("port", port_id)),
  };
}

function serverOf(state: Values, states: States): Host {
  const interfaces = records(state.network);
  const ports = [
    ...states.where("networking_port", "device_id", state.id),
    ...interfaces.flatMap((each) => states.where("networking_port", "id", each.port)),
  ];
  const connections = [
    ...interfaces.flatMap((each) =>
      [each.fixed_ip_v4, each.fixed_ip_v6].map((address) => ({
        network: text(each.uuid),
        address: text(address).replace(/^\[|\]$/g, ""),
        port: text(each.port),
      })),
    ),
    ...ports.flatMap(({ id, network_id, all_fixed_ips }) =>
      ["", ...list(all_fixed_ips)].map((ip) => ({ network: text(network_id), address: text(ip), port: text(id) })),
    ),
  ];
  const subports = connections.flatMap(({ port }) => subportsOf(port, states));
  const volumes = [
    ...records(state.block_device).flatMap(({ source_type, volume_size }) =>
      source_type !== "volume" && volume_size ? `boot disk, ${volume_size} GB` : [],
    ),
    ...states.where("blockstorage_volume", "server", state.id).map(volumeLabel),
  ];
  return { ...named(state), connections: [...connections, ...subports], volumes, floatingIps: [] };
}

function subportsOf(parent: string, states: States): Host["connections"] {
  const subports = states.where("networking_trunk", "port_id", parent).flatMap(({ sub_port }) => records(sub_port));
  return subports.map(({ port_id, segmentation_type, segmentation_id }) => ({
    network: states.networkOf("port", port_id),
    address: text(list(states.where("networking_port", "id", port_id)[0]?.all_fixed_ips)[0]),
    port: text(port_id),
    tag: `${text(segmentation_type)} ${text(segmentation_id)}`,
  }));
}

function vpnOf(state: Values, states: States): Vpn {
  const connections = states.where("vpnaas_site_connection", "vpnservice_id", state.id);
  return {
    ...named(state),
    router: text(state.router_id),
    peers: connections.map(({ peer_address }) => text(peer_address)),
  };
}

type FindHost = (address: Value | undefined, network?: string) => Host | undefined;

/** Networks may use the same addresses. An address that two hosts have finds no host. */
function hostFinder(hosts: Host[]): FindHost {
  const connections = hosts.flatMap((host) => host.connections.map((connection) => ({ ...connection, host })));
  const at = finder(connections, ({ address }) => address);
  return (address, network) =>
    only(at(address).flatMap((connection) => (!network || connection.network === network ? connection.host : [])));
}

function balancerOf(state: Values, states: States, serverAt: FindHost): Balancer {
  const network = text(state.vip_network_id) || states.networkOf("subnet", state.vip_subnet_id);
  const listeners = states.where("lb_listener", "loadbalancer_id", state.id).map((listener) => {
    const pool = listener.default_pool_id || states.where("lb_pool", "listener_id", listener.id)[0]?.id;
    const members = states.where("lb_member", "pool_id", pool).map(({ address, protocol_port, subnet_id }) => {
      const home = states.networkOf("subnet", subnet_id);
      const server = home ? serverAt(address, home) : (serverAt(address, network) ?? serverAt(address));
      const host = server?.name ?? text(address).replace(/.*:.*/, "[$&]");
      return { endpoint: `${host}:${text(protocol_port)}`, server };
    });
    members.sort((a, b) => byName(a.endpoint, b.endpoint));
    return { name: `${text(listener.protocol)} ${text(listener.protocol_port)}`, members };
  });
  const connections = [{ network, address: text(state.vip_address), port: text(state.vip_port_id) }];
  return { ...named(state), connections, volumes: [], floatingIps: [], listeners };
}

function addFloatingIps(hosts: Host[], states: States): void {
  const byPort = new Map(hosts.flatMap((host) => host.connections.map(({ port }) => [port, host])));
  const hostAt = hostFinder(hosts);
  for (const ip of states.all("networking_floatingip")) {
    const { port_id, fixed_ip } = states.where("networking_floatingip_associate", "floating_ip", ip.address)[0] ?? ip;
    if (!port_id) continue;
    // A port that Nova made is not among the objects, which leaves only the address to go by.
    const host = byPort.get(text(port_id)) ?? hostAt(fixed_ip, states.networkOf("port", port_id));
    host?.floatingIps.push(text(ip.address));
  }
}

export function topologyOf(objects: readonly Drawable[]): Topology {
  const states = new States(objects);
  const servers = states.all("compute_instance").map((state) => serverOf(state, states));
  const serverAt = hostFinder(servers);
  const balancers = states.all("lb_loadbalancer").map((state) => balancerOf(state, states, serverAt));
  addFloatingIps([...servers, ...balancers], states);
  const networks = states.all("networking_network").map((state) => ({
    ...named(state),
    external: state.external === true || states.where("networking_router", "external_network_id", state.id).length > 0,
    cidrs: states.where("networking_subnet", "network_id", state.id).map(({ cidr }) => text(cidr)),
  }));
  return {
    networks,
    routers: states.all("networking_router").map((state) => routerOf(state, states)),
    vpns: states.all("vpnaas_service").map((state) => vpnOf(state, states)),
    spareVolumes: states
      .all("blockstorage_volume")
      .filter(({ server }) => !server)
      .map(volumeLabel),
    servers,
    balancers,
  };
}
