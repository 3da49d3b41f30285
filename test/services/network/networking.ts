// A small, valid configuration of every networking type, with what it stands on.
import { testCloud, uniqueName } from "../../support/cloud.ts";
import type { Driver } from "../../support/driver.ts";
import type { Json } from "../../support/http.ts";

export const NETWORK = "networking_network_v2";
export const SUBNET = "networking_subnet_v2";
export const SUBNET_ROUTE = "networking_subnet_route_v2";
export const PORT = "networking_port_v2";
export const PORT_GROUPS = "networking_port_secgroup_associate_v2";
export const ROUTER = "networking_router_v2";
export const INTERFACE = "networking_router_interface_v2";
export const ROUTE = "networking_router_route_v2";
export const ROUTES = "networking_router_routes_v2";
export const GROUP = "networking_secgroup_v2";
export const RULE = "networking_secgroup_rule_v2";
export const FLOATING_IP = "networking_floatingip_v2";
export const ASSOCIATION = "networking_floatingip_associate_v2";

export const cloud = await testCloud();
/** Somebody else at work in the same cloud. */
export const neutron = cloud.http("network");
export const operator = cloud.http("network", "admin");
export const publicId: string = (await neutron.get("networks?name=public")).networks[0].id;

/** Neutron's own form of an error. */
export const refusal = (status: number, type: string, message = "Refused.") => ({
  status,
  body: { NeutronError: { type, message, detail: "" } },
});

export const show = async (path: string, id: string): Promise<Json> =>
  Object.values(await operator.get(`${path}/${id}`))[0];

export const newGroup = async (d: Driver) => (await d.create(GROUP, { name: uniqueName() })).id;

export const newPolicy = async (): Promise<string> =>
  (await operator.post("qos/policies", { policy: { name: uniqueName(), shared: true } })).policy.id;

/** A network with the subnet 10.0.0.0/24. */
export async function lan(d: Driver) {
  const network_id = (await d.create(NETWORK, {})).id;
  return { network_id, subnet_id: (await d.create(SUBNET, { network_id, cidr: "10.0.0.0/24" })).id };
}

/** The same, behind a router with a gateway. */
export async function routedLan(d: Driver) {
  const { network_id, subnet_id } = await lan(d);
  const router_id = (await d.create(ROUTER, { external_network_id: publicId })).id;
  await d.create(INTERFACE, { router_id, subnet_id });
  return { network_id, subnet_id, router_id };
}

export const newPort = async (d: Driver, { network_id }: Json) => (await d.create(PORT, { network_id })).id;

export const route = (n: number) => ({ destination_cidr: `192.168.${n}.0/24`, next_hop: "10.0.0.9" });
export const apiRoute = (n: number) => ({ destination: `192.168.${n}.0/24`, nexthop: "10.0.0.9" });

interface Sample {
  type: string;
  config(d: Driver): Promise<Json>;
  /** The collection that holds the object, if it is one of its own. */
  path?: string;
  /** Whether a create waits for a status. */
  waits?: boolean;
  /** Whether the cloud still shows what was made, where `path` cannot tell. */
  exists?(config: Json): Promise<boolean>;
}

const hasRoutes = async ({ router_id }: Json) => (await show("routers", router_id)).routes.length > 0;

export const samples: Sample[] = [
  { type: NETWORK, path: "networks", waits: true, config: async () => ({ name: "n" }) },
  {
    type: SUBNET,
    path: "subnets",
    config: async (d) => ({ network_id: (await d.create(NETWORK, {})).id, cidr: "10.0.0.0/24" }),
  },
  { type: PORT, path: "ports", waits: true, config: async (d) => ({ network_id: (await lan(d)).network_id }) },
  { type: ROUTER, path: "routers", waits: true, config: async () => ({ external_network_id: publicId }) },
  { type: GROUP, path: "security-groups", config: async () => ({ name: "g" }) },
  { type: FLOATING_IP, path: "floatingips", waits: true, config: async () => ({ pool: "public" }) },
  {
    type: RULE,
    path: "security-group-rules",
    config: async (d) => ({ security_group_id: await newGroup(d), direction: "ingress", ethertype: "IPv4" }),
  },
  {
    type: INTERFACE,
    path: "ports",
    waits: true,
    config: async (d) => ({ router_id: (await d.create(ROUTER, {})).id, subnet_id: (await lan(d)).subnet_id }),
  },
  {
    type: SUBNET_ROUTE,
    config: async (d) => ({ subnet_id: (await lan(d)).subnet_id, ...route(1) }),
    exists: async ({ subnet_id }) => (await show("subnets", subnet_id)).host_routes.length > 0,
  },
  { type: ROUTE, config: async (d) => ({ router_id: (await routedLan(d)).router_id, ...route(1) }), exists: hasRoutes },
  {
    type: ROUTES,
    config: async (d) => ({ router_id: (await routedLan(d)).router_id, routes: [route(1), route(2)] }),
    exists: hasRoutes,
  },
  {
    type: ASSOCIATION,
    config: async (d) => ({
      floating_ip: (await d.create(FLOATING_IP, { pool: "public" })).state.address,
      port_id: await newPort(d, await routedLan(d)),
    }),
    exists: async ({ port_id }) => (await neutron.get(`floatingips?port_id=${port_id}`)).floatingips.length > 0,
  },
  {
    type: PORT_GROUPS,
    config: async (d) => ({ port_id: await newPort(d, await lan(d)), security_group_ids: [await newGroup(d)] }),
    exists: async ({ port_id, security_group_ids: [id] }) =>
      (await show("ports", port_id)).security_groups.includes(id),
  },
];

export async function exists(sample: Sample, config: Json, id: string): Promise<boolean> {
  return sample.exists?.(config) ?? (await neutron.find(`${sample.path}/${id}`)) !== undefined;
}
