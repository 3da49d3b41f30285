import type { Row } from "../../cloud/rest/collection.ts";
import { addressNumber } from "../../kit/addresses.ts";
import { elementsOf, membersOf } from "../../schema/meaning.ts";
import { isBlank } from "../../schema/values.ts";
import { networks, ports, type Route, routers, subnets } from "../../services/network/api.ts";
import { routeId } from "../../services/network/route-fields.ts";
import { type Candidate, type Kind, listed } from "../kind.ts";
import { Link } from "../link.ts";
import { isRouterInterface } from "../project.ts";

const topic = "networks";

const network = listed("openstack_networking_network_v2", networks, {
  topic,
  // Ethernet's MTU, and what GRE, VXLAN and Geneve leave of it.
  cloudDefaults: { admin_state_up: [true], port_security_enabled: [true], mtu: [1500, 1458, 1450, 1442, 0] },
  overrideArguments: (_row, { segments }) =>
    elementsOf(segments).some((each) => membersOf(each).physical_network) ? {} : { segments: undefined },
});

const subnet = listed("openstack_networking_subnet_v2", subnets, {
  topic,
  describe: (row) => ({ parent: row.network_id, label: row.cidr }),
  overrideArguments({ cidr, gateway_ip, allocation_pools }) {
    const [base = "", length] = cidr.split("/");
    const v6 = base.includes(":");
    const gateway = gateway_ip ? addressNumber(gateway_ip) - addressNumber(base) : undefined;
    const hosts = 2n ** BigInt((v6 ? 128 : 32) - Number(length)) - (v6 ? 1n : 2n);
    const free = gateway !== undefined && gateway > 0n && gateway <= hosts ? hosts - 1n : hosts;
    const pooled = allocation_pools.reduce(
      (sum, { start, end }) => sum + addressNumber(end) - addressNumber(start) + 1n,
      0n,
    );
    return {
      ...((gateway === 1n || (v6 && gateway === 0n)) && { gateway_ip: undefined }),
      ...(pooled === free && { allocation_pool: undefined }),
    };
  },
});

const router = listed("openstack_networking_router_v2", routers, {
  topic,
  omit: ["distributed", "external_fixed_ip"],
  cloudDefaults: { admin_state_up: [true] },
  overrideArguments: (row) => ({ enable_snat: row.external_gateway_info?.enable_snat === false ? false : undefined }),
});

const routerInterface: Kind = {
  type: "openstack_networking_router_interface_v2",
  name: "router interface",
  topic,
  find: (project) =>
    project
      .all(ports)
      .filter(isRouterInterface)
      .map(({ id, device_id, fixed_ips: [first] }) => ({
        row: { id },
        parent: device_id,
        label: project.get(subnets, first?.subnet_id)?.name || first?.ip_address,
      })),
  overrideArguments: (row, _state, project) =>
    project.isHandMade(row.id) ? { subnet_id: undefined } : { port_id: undefined },
};

function routesOf({ id }: Row, routes: readonly Route[]): Candidate[] {
  return routes.map((route) => ({ row: { id: routeId(id, route) }, parent: id, label: `to ${route.destination}` }));
}

const routerRoute: Kind = {
  type: "openstack_networking_router_route_v2",
  name: "router route",
  topic,
  find: (project) => project.all(routers).flatMap((row) => routesOf(row, row.routes)),
  after: (_row, state, project) => project.interfacesOf(state.router_id),
};

const subnetRoute: Kind = {
  type: "openstack_networking_subnet_route_v2",
  name: "subnet route",
  topic,
  find: (project) => project.all(subnets).flatMap((row) => routesOf(row, row.host_routes)),
};

const port = listed("openstack_networking_port_v2", ports, {
  topic: "ports",
  omit: ["mac_address", "device_id", "device_owner"],
  cloudDefaults: { admin_state_up: [true] },
  describe(row, project) {
    const maker = project.makerOf(row);
    return { parent: row.device_id, skip: maker && `${maker} owns it` };
  },
  overrideArguments(row, _state, project) {
    const { security_groups: groups, port_security_enabled: filtered, "binding:vnic_type": vnic_type } = row;
    const inherited = project.get(networks, row.network_id)?.port_security_enabled ?? true;
    // Octavia puts its own group on a VIP's port, and Nova its server's name on a NIC's.
    const groupsAreOurs = !project.balancerOf(row.id);
    return {
      ...((!groupsAreOurs || project.isOnlyDefaultGroup(groups)) && { security_group_ids: undefined }),
      ...(row.device_owner?.startsWith("compute:") && { dns_name: undefined }),
      no_security_groups: (groupsAreOurs && groups.length === 0 && filtered !== false) || undefined,
      port_security_enabled: typeof filtered === "boolean" && filtered !== inherited ? filtered : undefined,
      no_fixed_ip: row.fixed_ips.length === 0 || undefined,
      fixed_ip: row.fixed_ips.map(({ subnet_id, ip_address }) => ({
        subnet_id: new Link(subnets.name, subnet_id),
        ip_address: isRouterInterface(row) ? ip_address : project.pinned(ip_address, subnet_id),
      })),
      binding: vnic_type && vnic_type !== "normal" ? [{ vnic_type }] : undefined,
    };
  },
});

/** What a `network` block cannot say about a port that Nova made. It is then put on a new server's port too. */
const portSettings: Kind = {
  type: "openstack_networking_port_manage_v2",
  name: "port settings",
  topic: "ports",
  find: (project) =>
    project
      .all(ports)
      .filter(
        (row) =>
          project.makerOf(row) === "Nova" && ![row.description, row.tags, row.allowed_address_pairs].every(isBlank),
      )
      .map((row) => ({ row, parent: row.device_id })),
  overrideArguments(row, state) {
    const { description, all_tags, allowed_address_pairs } = membersOf(elementsOf(state.ports)[0]);
    return { port_ids: [row.id], description, tags: all_tags, allowed_address_pairs };
  },
};

export const networkKinds: Kind[] = [network, subnet, router, routerInterface, routerRoute, subnetRoute];
export const portKinds: Kind[] = [port, portSettings];
