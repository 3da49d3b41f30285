// Works out from the provider's states what is plugged into what.
import { groupBy } from "../../group-by.ts";
import { isRecord, type Value, type Values } from "../../schema/values.ts";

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
  plugs: { network: string; address: string; port: string }[];
  floatingIps: string[];
}

export interface Balancer extends Host {
  listeners: { name: string; members: { endpoint: string; server?: Host }[] }[];
}

export interface Project {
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

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** Finds items by a key. An unset key finds nothing. */
function finder<T>(items: readonly T[], keyOf: (item: T) => Value | undefined): (key: Value | undefined) => T[] {
  const groups = groupBy(items, (item) => text(keyOf(item)));
  groups.delete("");
  return (key) => groups.get(text(key)) ?? [];
}

class Wiring {
  readonly #ofType: OfType;
  readonly #finders = new Map<string, (key: Value | undefined) => Values[]>();

  constructor(objects: readonly Drawable[]) {
    const states = objects
      .map(({ type, label, state }) => ({ ...state, type, name: text(state.name) || label }))
      .sort((a, b) => byName(a.name, b.name));
    const find = finder<Values>(states, ({ type }) => type);
    this.#ofType = (type) => find(`openstack_${type}_v2`);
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

function routerOf(state: Values, wiring: Wiring): Router {
  return {
    ...named(state),
    gateway: text(state.external_network_id),
    addresses: records(state.external_fixed_ip).map(({ ip_address }) => text(ip_address)),
    networks: wiring
      .where("networking_router_interface", "router_id", state.id)
      .map(({ subnet_id, port_id }) => wiring.networkOf("subnet", subnet_id) || wiring.networkOf("port", port_id)),
  };
}

function serverOf(state: Values, wiring: Wiring): Host {
  const interfaces = records(state.network);
  const ports = [
    ...wiring.where("networking_port", "device_id", state.id),
    ...interfaces.flatMap((each) => wiring.where("networking_port", "id", each.port)),
  ];
  const plugs = [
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
  return { ...named(state), plugs, floatingIps: [] };
}

type FindHost = (address: Value | undefined, network?: string) => Host | undefined;

/** Networks may use the same addresses, so an address that could be either of two hosts' is neither's. */
function hostFinder(hosts: Host[]): FindHost {
  const plugs = hosts.flatMap((host) => host.plugs.map((plug) => ({ ...plug, host })));
  const at = finder(plugs, ({ address }) => address);
  return (address, network) =>
    only(at(address).flatMap((plug) => (!network || plug.network === network ? plug.host : [])));
}

function balancerOf(state: Values, wiring: Wiring, serverAt: FindHost): Balancer {
  const network = text(state.vip_network_id) || wiring.networkOf("subnet", state.vip_subnet_id);
  const listeners = wiring.where("lb_listener", "loadbalancer_id", state.id).map((listener) => {
    const pool = listener.default_pool_id || wiring.where("lb_pool", "listener_id", listener.id)[0]?.id;
    const members = wiring.where("lb_member", "pool_id", pool).map(({ address, protocol_port, subnet_id }) => {
      const home = wiring.networkOf("subnet", subnet_id);
      const server = home ? serverAt(address, home) : (serverAt(address, network) ?? serverAt(address));
      const host = server?.name ?? text(address).replace(/.*:.*/, "[$&]");
      return { endpoint: `${host}:${text(protocol_port)}`, server };
    });
    members.sort((a, b) => byName(a.endpoint, b.endpoint));
    return { name: `${text(listener.protocol)} ${text(listener.protocol_port)}`, members };
  });
  const plugs = [{ network, address: text(state.vip_address), port: text(state.vip_port_id) }];
  return { ...named(state), plugs, floatingIps: [], listeners };
}

function addFloatingIps(hosts: Host[], wiring: Wiring): void {
  const byPort = new Map(hosts.flatMap((host) => host.plugs.map(({ port }) => [port, host])));
  const hostAt = hostFinder(hosts);
  for (const ip of wiring.all("networking_floatingip")) {
    const { port_id, fixed_ip } = wiring.where("networking_floatingip_associate", "floating_ip", ip.address)[0] ?? ip;
    if (!port_id) continue;
    // A port that Nova made is not among the objects, which leaves only the address to go by.
    const host = byPort.get(text(port_id)) ?? hostAt(fixed_ip, wiring.networkOf("port", port_id));
    host?.floatingIps.push(text(ip.address));
  }
}

export function projectOf(objects: readonly Drawable[]): Project {
  const wiring = new Wiring(objects);
  const servers = wiring.all("compute_instance").map((state) => serverOf(state, wiring));
  const serverAt = hostFinder(servers);
  const balancers = wiring.all("lb_loadbalancer").map((state) => balancerOf(state, wiring, serverAt));
  addFloatingIps([...servers, ...balancers], wiring);
  const networks = wiring.all("networking_network").map((state) => ({
    ...named(state),
    external: state.external === true || wiring.where("networking_router", "external_network_id", state.id).length > 0,
    cidrs: wiring.where("networking_subnet", "network_id", state.id).map(({ cidr }) => text(cidr)),
  }));
  return {
    networks,
    routers: wiring.all("networking_router").map((state) => routerOf(state, wiring)),
    servers,
    balancers,
  };
}
