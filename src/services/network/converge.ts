// Every export is a kind that a stack can declare.
import { kind } from "../../kit/kind.ts";
import { floatingIps, networks, ports, routers, securityGroupRules, securityGroups, subnets } from "./api.ts";
import { addImplicitDependencies, ROUTER_INTERFACE } from "./implicit-dependencies.ts";
import * as resources from "./index.ts";

export const network = kind(networks, resources.network, { addImplicitDependencies });
export const subnet = kind(subnets, resources.subnet);
export const securityGroupRule = kind(securityGroupRules, resources.securityGroupRule, {
  mark: "description",
  unique: true,
  prunedIn: "security_group_id",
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
});
export const port = kind(ports, resources.port, {
  addresses: "all_fixed_ips",
  emptiedBy: { security_group_ids: "no_security_groups", fixed_ip: "no_fixed_ip" },
  managerField: "device_owner",
});
export const floatingIp = kind(floatingIps, resources.floatingIp, { addresses: "address" });
