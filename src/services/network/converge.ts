// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { kind } from "../../kit/kind.ts";
import { anyOf, byTag } from "../../kit/list-filters.ts";
import { findOne } from "../../kit/search.ts";
import { floatingIps, networks, ports, routers, securityGroupRules, securityGroups, subnets } from "./api.ts";
import { addImplicitDependencies, ROUTER_INTERFACE } from "./implicit-dependencies.ts";
import * as resources from "./index.ts";

const INTERFACE_OWNERS = [
  "network:router_interface",
  "network:router_interface_distributed",
  "network:ha_router_replicated_interface",
];

export const network = kind(networks, resources.network, { addImplicitDependencies });
export const subnet = kind(subnets, resources.subnet);
export const securityGroupRule = kind(securityGroupRules, resources.securityGroupRule, {
  mark: "description",
  unique: true,
  prunedIn: "security_group_id",
  filters: { collection: securityGroups.name, marked: byTag, by: { security_group_id: "id" } },
});
export const securityGroup = kind(securityGroups, resources.securityGroup, {
  // Neutron gives a new group two rules that allow all egress.
  defaultChildren: {
    kind: securityGroupRule,
    label: "default_rules",
    unwanted: (security_group_id, { delete_default_rules }) =>
      delete_default_rules === true
        ? ["IPv4", "IPv6"].map((ethertype) => ({ security_group_id, direction: "egress", ethertype }))
        : [],
  },
});
export const router = kind(routers, resources.router);
export const routerInterface = kind(ROUTER_INTERFACE, resources.routerInterface, {
  parents: ["router_id", "subnet_id", "port_id"],
  takesOver: ports.name,
  filters: { collection: ports.name, all: { device_owner: INTERFACE_OWNERS }, by: { router_id: anyOf("device_id") } },
});
export const port = kind(ports, resources.port, {
  addresses: "all_fixed_ips",
  emptiedBy: { security_group_ids: "no_security_groups", fixed_ip: "no_fixed_ip" },
  managerField: "device_owner",
  backReferences: ["device_id"],
  heldBy: ({ state }) => (String(state.device_owner).startsWith("compute:") ? [String(state.device_id)] : []),
});
export const floatingIp = kind(floatingIps, resources.floatingIp, {
  addresses: "address",
  filters: { marked: byTag, by: { address: anyOf("floating_ip_address"), port_id: anyOf("port_id") } },
});
export const floatingIpAssociation = kind({ name: "floating IP association" }, resources.floatingIpAssociate, {
  exclusiveBy: "floating_ip",
  filters: { collection: floatingIps.name, by: { floating_ip: anyOf("floating_ip_address") } },
  async createProblem(cloud, { floating_ip }) {
    const { port_id } = await findOne(cloud, floatingIps, { floating_ip_address: String(floating_ip) });
    return port_id
      ? `The floating IP ${floating_ip} leads to the port ${port_id}, and is not taken from it.`
      : undefined;
  },
});
export const routerRoute = kind({ name: "router route" }, resources.routerRoute, {
  filters: { collection: routers.name, by: { router_id: "id" } },
});
export const subnetRoute = kind({ name: "subnet route" }, resources.subnetRoute, {
  filters: { collection: subnets.name, by: { subnet_id: "id" } },
});
