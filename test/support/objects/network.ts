import * as api from "../../../src/services/network/api.ts";
import type { Http, Json } from "../http.ts";
import type { Exceptions, Requests } from "./object-type.ts";
import { restObject } from "./rest.ts";

const subnets = restObject(api.subnets);
const ports = restObject(api.ports);
const routers = restObject(api.routers);
const floatingIps = restObject(api.floatingIps);

const asRoute = (state: Json): Json => ({ destination: state.destination_cidr, nexthop: state.next_hop });
const isRoute = (state: Json) => (route: Json) =>
  route.destination === state.destination_cidr && route.nexthop === state.next_hop;

const routerRoutes = (routesOf: (state: Json) => Json[]): Requests => ({
  async fetch(http, state) {
    const router = await routers.fetch(http, { id: state.router_id });
    return routesOf(state).some((route) => router?.routes.some(isRoute(route))) ? router : undefined;
  },
  remove: (http, state) =>
    http.put(`routers/${state.router_id}/remove_extraroutes`, { router: { routes: routesOf(state).map(asRoute) } }),
});

/** The managed ports that hold one of the stated groups. */
async function securedPorts(http: Http, state: Json): Promise<Json[]> {
  const all = await Promise.all(state.ports.map((port: Json) => ports.fetch(http, port)));
  return all.filter((port) => state.security_group_ids?.some((id: string) => port?.security_groups.includes(id)));
}

function takeGroupsOff(http: Http, port: Json, state: Json): Promise<unknown> {
  const security_groups = port.security_groups.filter((id: string) => !state.security_group_ids.includes(id));
  return http.put(`ports/${port.id}`, { port: { security_groups } });
}

// A resource that is a part of another object fetches that object, as long as the part is in it.
export const network: Exceptions = {
  openstack_networking_secgroup_rules_v2: {
    async fetch(http, { id }) {
      const rules = (await http.find(`security-groups/${id}`))?.security_group.security_group_rules;
      return rules?.length > 0 ? rules : undefined;
    },
    async remove(http, { id }) {
      const { security_group } = await http.get(`security-groups/${id}`);
      for (const rule of security_group.security_group_rules) await http.delete(`security-group-rules/${rule.id}`);
    },
  },
  openstack_networking_trunk_v2: {
    async remove(http, { id }) {
      // Neutron does not delete a disabled trunk.
      await http.request("PUT", `trunks/${id}`, { trunk: { admin_state_up: true } });
      await http.delete(`trunks/${id}`);
    },
  },
  openstack_networking_quota_v2: {
    // Every project has limits, before and after: there is no object that could outlive a destroy.
    fetch: async () => undefined,
    remove: (http, { project_id }) => http.delete(`quotas/${project_id}`),
  },
  openstack_networking_router_route_v2: routerRoutes((state) => [state]),
  openstack_networking_router_routes_v2: routerRoutes((state) => state.routes),
  openstack_networking_router_interface_v2: {
    fetch: ports.fetch,
    remove: (http, { id, router_id }) => http.put(`routers/${router_id}/remove_router_interface`, { port_id: id }),
  },
  openstack_networking_subnet_route_v2: {
    async fetch(http, state) {
      const subnet = await subnets.fetch(http, { id: state.subnet_id });
      return subnet?.host_routes.some(isRoute(state)) ? subnet : undefined;
    },
    async remove(http, state) {
      const subnet = await subnets.fetch(http, { id: state.subnet_id });
      const host_routes = subnet.host_routes.filter((route: Json) => !isRoute(state)(route));
      await http.put(`subnets/${subnet.id}`, { subnet: { host_routes } });
    },
  },
  openstack_networking_floatingip_associate_v2: {
    async fetch(http, state) {
      const address = await floatingIps.fetch(http, state);
      return address?.port_id === state.port_id ? address : undefined;
    },
    remove: (http, { id }) => http.put(`floatingips/${id}`, { floatingip: { port_id: null } }),
  },
  openstack_networking_port_secgroup_associate_v2: {
    async fetch(http, state) {
      const port = await ports.fetch(http, state);
      return state.security_group_ids.some((id: string) => port?.security_groups.includes(id)) ? port : undefined;
    },
    remove: async (http, state) => takeGroupsOff(http, await ports.fetch(http, state), state),
  },
  openstack_networking_port_manage_v2: {
    fetch: async (http, state) => (await securedPorts(http, state))[0],
    async remove(http, state) {
      for (const port of await securedPorts(http, state)) await takeGroupsOff(http, port, state);
    },
  },
};
